"""A ChIP experiment, simulated step by step as it happens at the bench.

It shares no code and no equation with the models: there are only molecules, which are sheared, caught, copied and read.

    genome     sequence, isochores, CpG islands, open chromatin
    cells      what a line has: copies of its DNA, and where the target sits
    molecules  shearing and pull-down
    readout    PCR, sequencing, counting and arrays
    study      the files that a user would bring
"""
