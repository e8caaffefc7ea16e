"""Write the C file that holds the standard library's text: embed.py OUTPUT FOLDER FILE..."""

import sys
from pathlib import Path

BYTES_PER_LINE = 32


def array_of(number: int, text: bytes) -> str:
    """Numbers, because ISO C promises only short string literals."""
    data = text + b"\0"
    rows = (data[at : at + BYTES_PER_LINE] for at in range(0, len(data), BYTES_PER_LINE))
    body = "".join(f"    {','.join(map(str, row))},\n" for row in rows)
    return f"static const unsigned char text_{number}[] = {{\n{body}}};\n"


def main() -> None:
    output, folder, *files = (Path(word).resolve() for word in sys.argv[1:])
    arrays, entries = [], []
    for number, file in enumerate(files):
        text = file.read_bytes()
        path = file.relative_to(folder).as_posix()
        arrays.append(array_of(number, text))
        entries.append(f'    {{"{path}", (const char *)text_{number}, {len(text)}}},\n')
    output.write_text(
        '#include "driver/stdlib.h"\n\n'
        + "".join(arrays)
        + f"\nconst StdlibFile stdlib_files[] = {{\n{''.join(entries)}    {{0}},\n}};\n"
        + f"const int stdlib_file_count = {len(files)};\n"
    )


if __name__ == "__main__":
    main()
