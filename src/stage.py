"""DVC's entry point. It lies here so that a queued experiment imports its own copy of the code."""

from absorblab.pipeline.stages import main

if __name__ == "__main__":
    main()
