import os
import subprocess
import sys
from pathlib import Path


def test_bash_completes_commands_and_flags():
    script = """
        eval "$(community-memory completion bash)"
        COMP_WORDS=(community-memory detect --val) COMP_CWORD=2
        _community_memory_completion community-memory
        echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    printed = subprocess.check_output(["bash", "-c", script], env={"PATH": path}, text=True)
    assert printed.split() == ["--valid-at"]
