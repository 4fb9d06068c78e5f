from community_memory.cli.main import main

main(prog_name="community-memory")
