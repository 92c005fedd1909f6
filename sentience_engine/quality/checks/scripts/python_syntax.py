"""Prints the syntax error of each file that is named. It runs under the project's own Python, which may be old."""

import sys
import warnings


def main() -> int:
    warnings.simplefilter("ignore")
    code = 0
    for path in sys.argv[1:]:
        with open(path, "rb") as file:
            source = file.read()
        try:
            compile(source, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            print(f"{path}:{error.lineno or 1}:{max(error.offset or 1, 1)}: {error.msg}")
            code = 1
    return code


if __name__ == "__main__":
    sys.exit(main())
