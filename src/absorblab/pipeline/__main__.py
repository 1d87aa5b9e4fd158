"""DVC's entry point in a project made by `absorblab init`."""

from absorblab.pipeline.stages import main

main()
