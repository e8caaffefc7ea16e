"""Draw rates against sizes: plot.py FILE JSON, where JSON holds `title`, `sizes` and `rates`."""

import json
import sys

import matplotlib.pyplot as plt  # type: ignore[import-not-found]

STYLES = (("#0072b2", "o"), ("#e69f00", "s"), ("#555555", "^"))


def main() -> None:
    file, data = sys.argv[1], json.loads(sys.argv[2])
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "stencilc", "font.size": 11})
    figure, axes = plt.subplots(figsize=(7.2, 4), layout="constrained")
    for (name, rates), (colour, marker) in zip(data["rates"].items(), STYLES, strict=True):
        axes.plot(data["sizes"], rates, label=name, color=colour, marker=marker)
    axes.set_xscale("log")
    axes.set_xticks(data["sizes"], [f"{size}³" for size in data["sizes"]])
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.set(xlabel="grid", ylabel="million points per second", title=data["title"])
    axes.grid(axis="y", color="#dddddd")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=len(STYLES))
    figure.savefig(file, metadata={"Date": None})


if __name__ == "__main__":
    main()
