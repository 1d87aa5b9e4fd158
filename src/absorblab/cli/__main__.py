from absorblab.cli import main

main()
