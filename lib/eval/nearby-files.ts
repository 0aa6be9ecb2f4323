// Finds the files that describe a folder of YOLO labels, in it or at the root of its data set.
import { basename, dirname } from 'node:path';
import { messageOf } from '../base/errors';
import { abridged } from '../base/words';
import { filesIn } from '../image/find-images';
import { type DataYaml, isYaml, readDataYaml } from './data-yaml';
import { isLayoutName } from './layout';

const USUAL_YAML = /^data(set)?\.ya?ml$/i;

/** The last two are Darknet's, as CVAT and Roboflow export them. */
export const isClassList = (file: string): boolean =>
  /^(classes\.(txt|names)|obj\.names|_darknet\.labels)$/i.test(basename(file));

/** A listing for the folder and for each that may be its root, nearest first. */
async function listingsAround(folder: string): Promise<string[][]> {
  const parent = dirname(folder);
  const isInSplit = [folder, parent].some((each) => isLayoutName(basename(each)));
  const folders = isInSplit ? [folder, parent, dirname(parent)] : [folder, parent];
  return Promise.all(folders.map((each) => filesIn(each).catch(() => [])));
}

export async function findClassList(folder: string): Promise<string | undefined> {
  return (await listingsAround(folder)).flat().find(isClassList);
}

/** Nobody asked for this file, so one that cannot be read is no error. */
export async function findDataYaml(
  folder: string,
): Promise<{ yaml?: DataYaml; warnings: string[] }> {
  for (const listing of await listingsAround(folder)) {
    const usual = listing.find((file) => USUAL_YAML.test(basename(file)));
    const [found, warnings]: [DataYaml[], string[]] = [[], []];
    for (const file of usual ? [usual] : listing.filter(isYaml)) {
      try {
        const yaml = await readDataYaml(file);
        // A network's own YAML has nc and kpt_shape too.
        if (usual || yaml.names) found.push(yaml);
      } catch (error) {
        if (usual) warnings.push(`Ignored a data set file. ${messageOf(error)}`);
      }
    }
    if (found.length > 1) {
      const files = found.map(({ file }) => file);
      return { warnings: [`Ignored ${abridged(files, 3)}. Give one of them as the annotations.`] };
    }
    if (usual || found[0]) return { yaml: found[0], warnings };
  }
  return { warnings: [] };
}
