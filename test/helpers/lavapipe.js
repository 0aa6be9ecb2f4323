const { needs } = require('./data');

/** For suites that run WebGPU on Mesa's software driver, whose manifest VK_ICD_FILENAMES names. */
function needsLavapipe() {
  before(function () {
    if (process.platform !== 'linux' || process.arch !== 'x64') this.skip();
  });
  const manifest = process.env.VK_ICD_FILENAMES ?? '';
  needs(manifest.includes('lvp_icd') ? manifest : "VK_ICD_FILENAMES, as lavapipe's lvp_icd file");
}

module.exports = { needsLavapipe };
