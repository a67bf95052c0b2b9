from jointchip.simulate.recipe import toy_files

if SETTINGS.toy_data:

    rule toy_data:
        output:
            **toy_files(SETTINGS.toy_data),
        log:
            f"{LOGS}/toy_data.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            seed=SETTINGS.seed,
            code=code_of("toy_data", resources="toy"),
        script:
            "../scripts/toy_data.py"
