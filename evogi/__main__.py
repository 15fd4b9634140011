from evogi.cli import main

main()
