from locutor.cli.main import main

main()
