// Electron keeps an app in an archive, which only its own fs functions can see into.
const ARCHIVE = /\.asar(?=[\\/])/;

/** Such a file is best read whole by fs.readFile: opening it would extract a temporary copy. */
export const isInArchive = (path: string): boolean => ARCHIVE.test(path);

/** Where a packager puts a file that the operating system has to load. */
export const unpacked = (path: string): string => path.replace(ARCHIVE, '.asar.unpacked');
