"""Reads back from a header what `--kernels-only` exported."""

import re

import support


class Case(support.Case):
    def export(self, text):
        """Returns the inferred annotations of each export, by its name less the prefix."""
        self.write("k.jl", text)
        self.warnings = self.stencilc("k.jl", "-o", "k.c", "--kernels-only").stderr
        self.header = " ".join(self.read("k.h").replace("\n *", " ").split())
        exports = {}
        for comment, name in re.findall(r"/\*(.*?)STC_API stc_status k_(\w+)", self.header):
            inferred = re.search(r"Inferred from use: (.*?)\. ", comment)
            if "only at the points of `box`" not in comment:
                exports[name] = inferred[1].replace("Float64", "F") if inferred else ""
        return exports

    def refusal(self, text):
        self.write("k.jl", text)
        return self.stencilc("check", "k.jl", "--kernels-only", status=1).stderr
