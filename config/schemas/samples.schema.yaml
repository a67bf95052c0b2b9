$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the sample sheet, without its empty cells. config/README.md explains each column.
type: object
required: [sample]
properties:
  sample: {type: string}
  cell_line: {type: string}
  antibody: {type: string}
  file: {type: string}
  control: {type: string}
  assay: {enum: [seq, array]}
  columns: {type: string}
  condition: {type: string}
  depleted: {enum: ["yes", "no", "true", "false", "y", "n", "1", "0"]}
  spike_in_reads: {type: integer, minimum: 0}
