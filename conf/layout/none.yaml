# No physics: any descriptors, and data-only models.
name: none
