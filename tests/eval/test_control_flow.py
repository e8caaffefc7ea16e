"""Random functions with tangled control flow, run on the host and in a kernel, against Python.

usage: test_control_flow.py, with $SEEDS and $FIRST_SEED to try more
"""

import os
import random
import unittest

from support import Case

NAMES = ["a", "b", "c", "d"]
INPUTS = range(1, 9)
FUNCTIONS = 12


class Writer:
    """Writes one function in both languages. Values stay small and positive, so `%` agrees."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.julia, self.python = [], []
        self.loops = 0

    def line(self, depth, julia, python):
        self.julia.append("    " * depth + julia)
        if python:
            self.python.append("    " * depth + python)

    def number(self, names):
        pick = self.random.choice
        terms = [pick(names), pick([*names, "1", "2", "5"])]
        return f"({terms[0]} {pick('+*')} {terms[1]} + {self.random.randrange(4)}) % 11"

    def condition(self, names, depth=0):
        pick = self.random.choice
        if depth < 2 and self.random.random() < 0.3:
            (j1, p1), (j2, p2) = (self.condition(names, depth + 1) for _ in range(2))
            julia, python = pick([("&&", "and"), ("||", "or")])
            return f"({j1} {julia} {j2})", f"({p1} {python} {p2})"
        text = f"{self.number(names)} {pick(['<', '>', '!=', '<='])} {pick([*names, '4'])}"
        return text, text

    def leave(self, depth, names, in_loop):
        word = self.random.choice(["return", "break", "continue"] if in_loop else ["return"])
        word += f" {self.number(names)}" if word == "return" else ""
        julia, python = self.condition(names)
        if self.random.random() < 0.5:
            self.line(depth, f"{julia} && {word}", f"if {python}: {word}")
        else:
            self.line(depth, f"{julia} || {word}", f"if not ({python}): {word}")

    def choose(self, depth, names, in_loop):
        for word in ["if"] + ["elseif"] * self.random.randrange(2):
            julia, python = self.condition(names)
            self.line(depth, f"{word} {julia}", f"{word.replace('se', '')} {python}:")
            self.block(depth + 1, names, in_loop)
        if self.random.random() < 0.5:
            self.line(depth, "else", "else:")
            self.block(depth + 1, names, in_loop)
        self.line(depth, "end", None)

    def loop(self, depth, names):
        self.loops += 1
        index = f"i{self.loops}"
        last = self.random.choice(["2", "3", self.random.choice(names) + " % 4"])
        kind = self.random.randrange(3)
        if kind == 0:
            self.line(depth, f"for {index} in 1:{last}", f"for {index} in range(1, {last} + 1):")
        elif kind == 1:
            self.line(depth, f"for {index} in (3, 1, a)", f"for {index} in (3, 1, a):")
        else:
            self.line(depth, f"{index} = 0", f"{index} = 0")
            self.line(depth, f"while {index} < {last}", f"while {index} < {last}:")
            self.line(depth + 1, f"{index} += 1", f"{index} += 1")
        self.block(depth + 1, [*names, index], True)
        self.line(depth, "end", None)

    def statement(self, depth, names, in_loop):
        x, y = self.random.sample(NAMES, 2)
        value = self.number(names)
        kind = self.random.randrange(9 if depth < 4 else 6)
        if kind == 0:
            self.line(depth, f"{x}, {y} = {y}, {x}", f"{x}, {y} = {y}, {x}")
        elif kind == 1:
            self.line(depth, f"bump!({value})", f"d = bump({value}, d)")
        elif kind == 2:
            julia, python = self.condition(names)
            self.line(
                depth, f"{x} = {julia} ? {y} : {value}", f"{x} = {y} if {python} else {value}"
            )
        elif kind == 3:
            self.line(depth, f"{x} = {value}", f"{x} = {value}")
        elif kind == 4:
            self.line(depth, f"pair = (pair[2], {value})", f"pair = (pair[1], {value})")
        elif kind == 5:
            self.leave(depth, names, in_loop)
        elif kind == 6:
            self.choose(depth, names, in_loop)
        else:
            self.loop(depth, names)

    def block(self, depth, names, in_loop, most=3):
        for _ in range(self.random.randint(1, most)):
            self.statement(depth, names, in_loop)

    def function(self, name):
        self.line(0, f"function {name}(a)", "def function(a):")
        self.line(1, "b, c, d, pair = 1, 2, 3, (4, 5)", "b, c, d, pair = 1, 2, 3, (4, 5)")
        self.line(1, "bump!(x) = (x > 7 && return; d = (d + x) % 11; nothing)", None)
        self.block(1, NAMES, False, most=7)
        total = "return a + 11 * (b + 11 * (c + 11 * (d + 11 * (pair[{}] + 11 * pair[{}]))))"
        self.line(1, total.format(1, 2), total.format(0, 1))
        self.line(0, "end", None)
        scope = {"bump": lambda x, d: d if x > 7 else (d + x) % 11}
        exec("\n".join(self.python), scope)
        return "\n".join(self.julia), [scope["function"](a) for a in INPUTS]


DRIVER = """
@parallel_indices i function apply!(R, f)
    R[i] = f(i)
    return
end
function check(f)
    R = zeros(Int, 8)
    @parallel apply!(R, f)
    for i in 1:8
        println(f(i), " ", R[i])
    end
end
"""


class ControlFlow(Case):
    def test_host_and_kernel_agree_with_python(self):
        first = int(os.environ.get("FIRST_SEED", "0"))
        for seed in range(first, first + int(os.environ.get("SEEDS", "1"))):
            made = [Writer(seed * FUNCTIONS + n).function(f"f{n}") for n in range(FUNCTIONS)]
            source = "\n".join(
                ["using ParallelStencil", *(text for text, _ in made), DRIVER]
                + [f"check(f{n})" for n in range(FUNCTIONS)]
            )
            wanted = [f"{value} {value}" for _, values in made for value in values]
            with self.subTest(seed=seed):
                self.assertEqual(self.run_source(source).stdout.splitlines(), wanted)


if __name__ == "__main__":
    unittest.main()
