"""``completion``."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(community-memory completion bash)"
    zsh, in ~/.zshrc:     eval "$(community-memory completion zsh)"
    fish, in config.fish: community-memory completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    root = ctx.find_root().command
    click.echo(completer(root, {}, "community-memory", "_COMMUNITY_MEMORY_COMPLETE").source())


COMMANDS = [completion]
