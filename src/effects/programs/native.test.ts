import { tableExamples } from '../../../test/harness/command-examples.ts';
import { NATIVE } from './native.ts';

tableExamples(NATIVE, [
  ['uncrustify -c a.cfg --replace a.c', 'write a.c'],
  ['gcc -fsyntax-only -Wall a.c', ''],
  ['gcc -o /elsewhere/a a.c && /elsewhere/a', 'unknown; write outside; unknown'],
  ['clang-format --dry-run -Werror a.c', ''],
  ['clang-format a.c | diff a.c -', ''],
  ['clang-tidy a.c -- -Iinclude', ''],
  ['gcc -O2 -o app main.c', 'unknown; write app'],
  ['clang-tidy --fix a.c -- -std=c11', 'write a.c'],
  ['astyle --style=kr a.c', 'write a.c'],
  ['cc -c a.c', 'write a.o; unknown'],
  ['objcopy -O binary a.elf a.bin', 'write a.bin'],
  ['ctags -R .', 'write tags'],
  ['bison -o p.c p.y', 'unknown; write p.c'],
  ['doxygen -g', 'write Doxyfile'],
  ['vcpkg add port fmt', 'write vcpkg.json'],
  ['msgfmt -o a.mo a.po', 'unknown; write a.mo'],
  ['ctags -x a.c', ''],
  ['run-clang-tidy -p build -fix', 'unnamed .'],
  ['patchelf --set-rpath lib a.so', 'write a.so'],
  ['patchelf --print-rpath a.so', ''],
]);
