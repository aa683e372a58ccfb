from falsework.cli import main

main()
