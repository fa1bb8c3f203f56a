/** The package's version, filled in by the build. */
declare const LEASH_VERSION: string;
