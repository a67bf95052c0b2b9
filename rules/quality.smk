from jointchip.quality.choice import plotted


rule coverage_track:
    input:
        fragments=track_fragments,
    output:
        track=f"{OUT}/coverage/{{sample}}.bw",
    log:
        f"{LOGS}/coverage_track/{{sample}}.log",
    conda:
        ENVIRONMENT
    threads: threads_of("coverage_track", workflow, len(STUDY.libraries))
    resources:
        **resources_of("coverage_track"),
    params:
        code=code_of("coverage_track"),
    script:
        "../scripts/coverage_track.py"


rule quality_plot:
    input:
        tracks=lambda wildcards: tracks_of(plotted(NAMED.antibody(wildcards)).samples),
        annotation=lambda wildcards: ANNOTATION if wildcards.plot == "gene_starts" else [],
        sites=lambda wildcards: (
            of_antibody(rules.site_table.output.stored, NAMED.antibody(wildcards))
            if wildcards.plot == "summits"
            else []
        ),
    output:
        plot=f"{OUT}/qc/{{antibody}}/{{plot}}.svg",
    log:
        f"{LOGS}/quality_plot/{{antibody}}/{{plot}}.log",
    wildcard_constraints:
        plot="fingerprint|gene_starts|summits",
    conda:
        ENVIRONMENT
    resources:
        **resources_of("quality_plot"),
    params:
        plotted=lambda wildcards: plotted(NAMED.antibody(wildcards)),
        types=lambda wildcards: NAMED.antibody(wildcards).genes.types,
        code=code_of("quality_plot"),
    script:
        "../scripts/quality_plot.py"


COVERAGE_FILES = tracks_of(sample for sample, library in STUDY.libraries.items() if library.has_reads)
PLOT_FILES = [file for antibody in STUDY.antibodies.values() for file in plots_of(antibody)]


rule coverage:
    input:
        target_files("coverage", COVERAGE_FILES, "alignment files"),


rule qc:
    input:
        target_files("qc", PLOT_FILES, "alignment files and `qc: true`"),
