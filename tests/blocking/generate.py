"""Seeded random time loops. A file holds many of them, which share a few kernels, since those are
what the C compiler spends its time on. Each loop prints one line with a hash of all its arrays."""

import random

ARRAYS = ["A", "B", "C", "D"]
INDICES = ["i", "j", "k"]
SMALLEST = 7


def listed(items):
    return ", ".join(map(str, items))


def shifted(index, offset):
    return f"{index}{offset:+d}" if offset else index


class Generator:
    def __init__(self, seed, sizes=None):
        self.random = random.Random(seed)
        self.rank = len(sizes) if sizes else self.random.choice([1, 2, 2, 2, 3, 3, 3, 3])
        self.sizes = sizes
        self.number = self.random.choice(["Float64", "Float64", "Float32"])
        self.indices = INDICES[: self.rank]
        self.stencils = []  # names, with their counts of arrays
        self.walls = []  # names, with their axes

    def flags(self):
        """A forced plan."""
        pick = self.random.choice
        tile = listed([pick([1, 3, 8, 32, 100]), pick([1, 2, 5, 9]), pick([1, 1, 2, 3, 7])])
        tile, steps = f"--tile={tile.replace(' ', '')}", f"--time-block={pick([1, 2, 3, 4, 9])}"
        return pick([[tile, steps], [tile, steps], [tile, steps], [tile], [steps]])

    def weight(self, most):
        return f"{self.number}({self.random.uniform(0.1, most):.3f})"

    def offsets(self, radius):
        low, high = self.random.choice([(-radius, radius)] * 3 + [(0, radius), (-radius, 0)])
        return [self.random.randint(low, high) for _ in self.indices]

    def element(self, array, offsets):
        return f"{array}[{listed(map(shifted, self.indices, offsets))}]"

    def guarded_update(self, output, inputs):
        """A statement that runs wherever its elements exist, so it suits arrays of any size."""
        radius = self.random.choice([1, 1, 1, 2, 3])
        reads = [(name, self.offsets(radius)) for name in inputs for _ in range(3)]
        write = (output, self.offsets(self.random.choice([0, 0, 1])))
        reads += [write] * self.random.randint(0, 1)
        bounds = {
            f"1 <= {shifted(index, offset)} <= size({name}, {axis + 1})": None
            for name, offsets in [write, *reads]
            for axis, (index, offset) in enumerate(zip(self.indices, offsets, strict=True))
        }
        terms = [f"{self.weight(2 / len(reads) + 0.1)} * {self.element(*read)}" for read in reads]
        return f"if {' && '.join(bounds)}\n{self.element(*write)} = s + {' + '.join(terms)}\nend"

    def kernel(self, name, parameters, body, indices=None):
        head = f"@parallel_indices ({listed(indices or self.indices)},) function {name}"
        return f"{head}({parameters})\n{body}\nreturn\nend"

    def stencil(self, name):
        outputs = ["U", "V"][: self.random.choice([1, 1, 2])]
        inputs = ["X", "Y"][: self.random.choice([1, 2])]
        self.stencils.append((name, len(outputs + inputs)))
        body = "\n".join(self.guarded_update(output, inputs) for output in outputs)
        return self.kernel(name, listed([*outputs, *inputs, "s"]), body)

    def wall(self, name, axis):
        def at(place):
            return f"U[{listed(place if d == axis else x for d, x in enumerate(self.indices))}]"

        near, far = ("end-1", "2") if self.random.random() < 0.25 else ("2", "end-2")
        lines = [f"{at('1')} = {at(near)} + s", f"{at('end')} = {at(far)} - s"]
        if self.random.random() < 0.2:
            lines = [f"{at('1')}, {at('end')} = {at(near)} + s, {at(far)}"]
        self.walls.append((name, axis))
        others = [index for d, index in enumerate(self.indices) if d != axis]
        return self.kernel(name, "U, s", "\n".join(lines), others or ["i"])

    def along(self, axis, subscript):
        return listed(subscript if d == axis else ":" for d in range(self.rank))

    def definitions(self):
        here, axis = listed(self.indices), self.random.randrange(self.rank)
        unit = [int(d == axis) for d in range(self.rank)]
        sides = f"{self.element('U', unit)} + {self.element('U', [-x for x in unit])}"
        wrapped = listed(f"mod1({x} + 2, size(X, {d + 1}))" for d, x in enumerate(self.indices))
        edges = ["max({x} - 2, 1)", "clamp({x} + 1, 2, {n})", "({x} == 1 ? {n} : {x} - 1)"]
        clamped = listed(
            self.random.choice(edges).format(x=x, n=f"size(X, {d + 1})")
            for d, x in enumerate(self.indices)
        )
        mixed = " + ".join(f"{7 + 11 * d} * {x}" for d, x in enumerate(self.indices))
        colour = f"if ({' + '.join(self.indices)}) % 2 == c\nU[{here}] += ({sides}) / 4\nend"
        return [
            "using ParallelStencil",
            f"@init_parallel_stencil(Threads, {self.number}, {self.rank})",
            *(self.stencil(f"stencil{n}!") for n in range(4)),
            *(self.wall(f"wall{d}!", d) for d in range(self.rank)),
            self.kernel("start!", "U, c", f"U[{here}] = ({mixed} + c) % 101 / 64"),
            self.kernel("add!", "U, s", f"U[{here}] += s"),
            self.kernel("colour!", "U, c", colour),
            self.kernel("wrap!", "U, X", f"U[{here}] = (U[{here}] + X[{wrapped}]) / 2"),
            self.kernel("clamp_to!", "U, X", f"U[{here}] = (U[{here}] + X[{clamped}]) / 2"),
            self.kernel("flat!", "U, s", "U[i] = U[i] / 2 + s", ["i"]),
            f"copy_side!(U) = (U[{self.along(axis, '1:1')}] .= U[{self.along(axis, '3:3')}]; 0)",
            f"copy_face!(U) = (U[{self.along(axis, 'end')}] = U[{self.along(axis, 'end-1')}]; 0)",
            "slide!(U) = @views "
            f"(U[{self.along(axis, '2:end')}] .= U[{self.along(axis, '1:end-1')}] ./ 2; 0)",
            "halved(U) = U ./ 2",
            f"peek(U) = U[{listed([3] * self.rank)}]",
            "gather(U, n) = n == 0 ? U[1] : gather(U, n - 1) / 2 + U[n]",
            "function cycle!(U, X, n)\nn == 0 && return\nU[n] += X[n] / 2\ncycle!(X, U, n - 1)\n"
            "X[2] -= U[3] / 2\n@parallel add!(U, X[n] / 8)\nreturn\nend",
            f"fresh(c, {here}) = (U = @zeros({here}); @parallel start!(U, c); U)",
            "function digest(h, U)\nfor x in U\n"
            "h = 31 * h + xor(reinterpret(Int64, Float64(x)), h >> 29)\nend\nreturn h\nend",
        ]

    def operand(self, name):
        """An array, or now and then a view of it, whose type is the same."""
        if self.random.random() < 0.85:
            return name
        ranges = [":", ":", "2:end", "3:end-1", "1:2:end", "end:-1:1"]
        return f"@view({name}[{listed(self.random.choice(ranges) for _ in self.indices)}])"

    def place(self):
        choices = ["1", "3", "5", "end", "end-2", "end÷2", "1 + step % 6"]
        return listed(self.random.choice(choices) for _ in self.indices)

    def sweep(self):
        name, count = self.random.choice(self.stencils)
        arrays = listed(map(self.operand, self.random.sample(ARRAYS, count)))
        ranges = listed(f"{self.random.choice(['1', '2', 'step'])}:n{x}" for x in self.indices)
        return f"@parallel {f'({ranges},) ' * (self.random.random() < 0.2)}{name}({arrays}, s)"

    def boundary(self):
        (name, axis), array = self.random.choice(self.walls), self.random.choice(ARRAYS)
        ranges = listed(f"1:size({array}, {d + 1})" for d in range(self.rank) if d != axis)
        return f"@parallel ({ranges or '1:1'},) {name}({array}, s)"

    def oddity(self):
        a, b = self.random.sample(ARRAYS, 2)
        inner = listed(f"2:size({a}, {d + 1})-1" for d in range(self.rank))
        point = listed(f"{n}:{n}" for n in self.random.choices(range(1, SMALLEST), k=self.rank))
        shared = listed(f"1:min(size({a}, {d}), size({b}, {d}))" for d in range(1, self.rank + 1))
        spot = listed(["1 + r % 6", *["end-2", "2"][: self.rank - 1]])
        return self.random.choice(
            [
                f"{a}[{self.place()}] += s",
                f"{a}[{self.place()}] = {b}[{self.place()}] / 2",
                f"trace[step] += {a}[{self.place()}] - {b}[{self.place()}]",
                f"@parallel ({point},) add!({a}, s)",
                f"@parallel ({inner},) colour!({a}, step % 2)",
                f"@parallel ({listed(f'1:{SMALLEST}' for _ in self.indices)},) wrap!({a}, {b})",
                f"@parallel ({shared},) clamp_to!({a}, {b})",
                f"for r in 1:step^2\n{a}[{spot}] += s\ntrace[step] += {b}[{spot}]\nend",
                f"@parallel (1:length({a})) flat!({a}, s)",
                f"copy_side!({a})",
                f"copy_face!({a})",
                f"slide!({a})",
                f"{a} = halved({a})",
                f"s += peek({a}) / 64",
                f"s += gather({a}, step % 4) / 64",
                f"cycle!({a}, {b}, step % 4)",
                f"s = (s + maximum({a})) / 64",
                f"h = 31 * h + reinterpret(Int64, Float64(sum({a})))",
                f"for r in 2:3:length({a})÷4\n{a}[r] += trace[1]\nend",
                f"s > {self.weight(1)} && break",
            ]
        )

    def rotation(self):
        names = self.random.sample(ARRAYS, self.random.choice([2, 2, 3]))
        return f"{listed(names)} = {listed(names[1:] + names[:1])}"

    def any_statement(self):
        kinds = [self.sweep, self.boundary, self.rotation, self.oddity]
        return self.random.choices(kinds, [5, 2, 2, 3])[0]()

    def statement(self):
        text = self.any_statement()
        if self.random.random() < 0.15:
            return f"if step % {self.random.randint(2, 5)} == 1\n{text}\nend"
        return text

    def program(self, name):
        largest = [400, 90, 36][self.rank - 1]
        sizes = self.sizes or [self.random.randint(SMALLEST + 1, largest) for _ in self.indices]
        steps = self.random.choice([0, 1, 2, 3, 5, 8, 13, 21, 70 if self.rank < 3 else 6])
        lines = [f"function {name}({listed(f'n{x}' for x in self.indices)}, steps)"]
        for number, array in enumerate(ARRAYS):
            staggered = (shifted(f"n{x}", self.random.choice([0, 0, 1, -1])) for x in self.indices)
            lines.append(f"{array} = fresh({17 * number}, {listed(staggered)})")
        lines.append(f"trace, s, h = @zeros(steps + 1), {self.weight(0.3)}, 0")
        loops = ["for step in 1:steps", "step = 0\nwhile step < steps\nstep += 1"]
        body = [self.sweep(), *(self.statement() for _ in range(self.random.randint(1, 7)))]
        lines += [self.random.choice(loops), *body, f"s *= {self.number}(0.9)", "end"]
        lines += [f"h = digest(h, {array})" for array in [*ARRAYS, "trace"]]
        return [*lines, f'println("{name} ", h)', "end", f"{name}({listed(sizes)}, {steps})"]

    def source(self, count):
        lines = self.definitions()
        for number in range(count):
            lines += self.program(f"loop{number}")
        return "\n".join(lines) + "\n"


class FluxGenerator(Generator):
    """Its loops pass values through arrays that are soon overwritten or dropped."""

    def flags(self):
        pick = self.random.choice
        tile = f"--tile={pick([16, 24, 100])},{pick([12, 20, 50])},{pick([9, 14])}"
        return [tile, f"--time-block={pick([1, 1, 2, 3])}"]

    def offsets(self, radius):
        return super().offsets(min(radius, 1))

    def definitions(self):
        here = self.element("U", [0] * self.rank)
        inside = " && ".join(f"{x} <= common(U, V, {d + 1})" for d, x in enumerate(self.indices))
        there = here.replace("U", "V")
        return [
            *super().definitions(),
            "common(U, V, d) = min(size(U, d), size(V, d))",
            self.kernel("give!", "U, V, s", f"if {inside}\n{here} = {there} * s\nend"),
            self.kernel("echo!", "U, V, s", f"if {inside}\n{here} = s\n{there} += {here}\nend"),
            self.kernel("trade!", "U, V, s", f"if {inside}\n{there} += {here}\n{here} = s\nend"),
        ]

    def launch(self, output, source):
        name, count = self.random.choice(self.stencils)
        spare = self.random.sample([x for x in ARRAYS if x not in (output, source)], count - 2)
        return f"@parallel {name}({listed([output, *spare, self.operand(source)])}, s)"

    def sweep(self):
        a, b = self.random.sample(ARRAYS[:-1], 2)
        flux = self.random.choice([ARRAYS[-1], ARRAYS[-1], "flux"])
        writers = [f"@parallel {name}!({flux}, {a}, s)" for name in ("give", "echo", "trade")]
        writer = self.random.choice([*writers, writers[0], self.launch(flux, a)])
        readers = [self.launch(target, flux) for target in (a, b)[: self.random.randint(0, 2)]]
        return "\n".join([f"flux = halved({a})" if flux == "flux" else writer, *readers])

    def any_statement(self):
        return self.sweep() if self.random.random() < 0.6 else super().any_statement()
