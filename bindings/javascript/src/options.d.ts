// For checking the source only. The package's copy is made from the command's --help, and lists
// every option.
export type Value = string | number;
export type ConvertOptions = { [name: string]: unknown; to?: string; output?: string };
export type BakeOptions = { [name: string]: unknown; output?: string };
export type InfoOptions = { [name: string]: unknown };
