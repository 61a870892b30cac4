from pathrule_hooks.commands.main import main

main()
