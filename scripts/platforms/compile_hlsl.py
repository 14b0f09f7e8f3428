"""Compiles every NAME.ENTRY.PROFILE.hlsl in a folder to DXIL, with Microsoft's DXC."""

import sys
from pathlib import Path

# Importing `hlsl` loads the compiler's library.
from compushady import SHADER_BINARY_TYPE_DXIL
from compushady.shaders import hlsl


def main(folder: Path) -> int:
    """Returns the exit status."""
    shaders, refused = sorted(folder.glob("*.hlsl")), 0
    for shader in shaders:
        _, entry, profile = shader.stem.split(".")
        try:
            hlsl.dxc.compile(shader.read_text(), entry, SHADER_BINARY_TYPE_DXIL, profile)
        except Exception as error:  # It raises nothing more particular.
            print(f"{shader}: {error}")
            refused += 1
    print(f"DXC: {len(shaders) - refused} passed, {refused} failed")
    return int(refused > 0 or not shaders)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
