import type { Table } from '../shell/call.ts';
import { edits, nothing, writes, writesOperand } from './actions.ts';

/** Programs that convert documents, images and video. */
export const MEDIA: Table = {
  pandoc: { output: '-o --output', does: nothing },
  'convert magick ffmpeg pdftotext wkhtmltopdf': {
    whole: true,
    does: (call) =>
      call.paths[0] !== 'identify' && !/^\w+:[-\d]?$/.test(call.paths.at(-1) ?? '') && writesOperand(-1)(call),
  },
  exiftool: (call) => call.args.some((word) => /^-[\w:]+[+-]?=/.test(word)) && writes(call),
  gifsicle: { output: '-o', when: '-b --batch', does: writes },
  pngquant: { takes: '--ext --quality --speed', output: '-o --output', unless: '-o --output', does: edits },
  sips: {
    takes: '-Z',
    dry: '-g',
    output: '-o --out',
    unless: '-o --out',
    does: (call) => call.scope.write(call.paths.at(-1) ?? ''),
  },
  'mogrify strip': edits,
  'optipng oxipng jpegoptim': {
    whole: true,
    dry: '-simulate --pretend --dry-run -n --noaction --stdout',
    output: '-out --out',
    fills: '-dir --dir --dest',
    unless: '-out --out -dir --dir --dest',
    does: edits,
  },
  tidy: { whole: true, takes: '-config', output: '-o -output', when: '-m -im -mi -modify', does: edits },
};
