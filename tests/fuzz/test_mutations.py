"""A short seeded run of what the fuzzer does: damaged programs give C or an error, never a crash.

$MUTATIONS and $FIRST_SEED try more.
"""

import os
import random
import re
import unittest

from support import ROOT, STENCILC, Case, call

TOKEN = re.compile(r'"[^"\n]*"|[\w!@]+|\s+|.')
VALUES = """0 -1 2.5 true nothing () (1,2) [] (1:3) "s" :s Int (x->x) sin ones(2) (a=1,) :(a+b)
    typemax(Int) (return) (break) time() Val(1) 'c' ones(2,2) 1f0 (:) 0x1 Any (1,) Tuple"""
OPERATORS = "+ - * / ^ % ÷ < == && || : .+ .* => = .= += , :: <: in -> ..."


def mutate(text, dice):
    tokens = TOKEN.findall(re.sub(r"(?m)^#.*\n", "", text))
    words = [at for at, token in enumerate(tokens) if re.match(r'[\w"]', token)]
    words = [at for at in words if tokens[at] not in ("end", "function", "for", "if", "using")]
    signs = [at for at, token in enumerate(tokens) if token in OPERATORS.split()]
    for _ in range(dice.randint(1, 3)):
        kind = dice.randrange(5)
        if kind == 0 and signs:
            tokens[dice.choice(signs)] = f" {dice.choice(OPERATORS.split())} "
        elif kind < 3:
            tokens[dice.choice(words)] = dice.choice(VALUES.split())
        else:
            tokens[dice.choice(words)] = tokens[dice.choice(words)]
    return "".join(tokens)


class Mutations(Case):
    def test_no_damage_crashes_the_compiler(self):
        programs = sorted((ROOT / "tests").glob("conformance/*/*.stc"))
        programs += sorted((ROOT / "tests").glob("programs/*.stc"))
        first = int(os.environ.get("FIRST_SEED", "0"))
        statuses = set()
        for seed in range(first, first + int(os.environ.get("MUTATIONS", "120"))):
            dice = random.Random(seed)
            text = mutate(dice.choice(programs).read_text(), dice)
            source = self.write("damaged.stc", text)
            result = call(STENCILC, source, "-o", self.folder / "damaged.c")
            statuses.add(result.returncode)
            with self.subTest(seed=seed):
                self.assertIn(result.returncode, (0, 1), text + result.stderr)
                self.assertNotRegex(result.stderr, "fault (in|of) stencilc", text)
        self.assertEqual(statuses, {0, 1})


if __name__ == "__main__":
    unittest.main()
