import { tableExamples } from '../../../test/harness/command-examples.ts';
import { MEDIA } from './media.ts';

tableExamples(MEDIA, [
  ['mogrify -strip docs/a.png', 'write docs/a.png'],
  ['pandoc README.md -o docs/r.html', 'write docs/r.html'],
  ['convert a.png -resize 50% docs/b.png', 'write docs/b.png'],
  ['ffmpeg -i a.mov -vf scale=640:-1 docs/a.gif', 'write docs/a.gif'],
  ['pdftotext a.pdf -', ''],
  ['exiftool a.jpg', ''],
  ['ffmpeg -i a.mp4 -f null -', ''],
  ['pdftotext a.pdf docs/a.txt', 'write docs/a.txt'],
  ['exiftool -all= docs/a.jpg', 'write docs/a.jpg'],
  ['gifsicle -b -O3 docs/a.gif', 'write docs/a.gif'],
  ["magick a.png -format '%w' info:", ''],
  ['pngquant --ext .png -f a.png', 'write a.png'],
  ['sips -Z 64 a.png', 'write a.png'],
  ['sips -g pixelWidth a.png', ''],
  ['optipng -simulate a.png', ''],
  ['optipng -o7 a.png -out b.png', 'write b.png'],
  ['jpegoptim a.jpg', 'write a.jpg'],
  ['mogrify -strip a.png', 'write a.png'],
  ['tidy -q -m a.html', 'write a.html'],
  ['tidy -e a.html', ''],
]);
