import { tableExamples } from '../../../test/harness/command-examples.ts';
import { DOTNET } from './dotnet.ts';

tableExamples(DOTNET, [
  ['dotnet test --no-build', 'unknown'],
  ['dotnet format --verify-no-changes', ''],
  ['dotnet list package --outdated', ''],
  ['dotnet new list', ''],
  ['dotnet restore', 'unknown'],
  ['dotnet add package Serilog --version 3.1.1', 'unnamed .; unknown'],
  ['dotnet new classlib -o src/Lib', 'unnamed src/Lib'],
  ['dotnet format', 'unnamed .'],
  ['dotnet sln add src/Lib/Lib.csproj', 'unnamed .'],
  ['dotnet ef migrations add Init', 'unnamed .'],
  ['dotnet sln list', ''],
  ['dotnet csharpier --check .', ''],
  ['dotnet new gitignore', 'unnamed .'],
  ['dotnet remove package A', 'unnamed .; unknown'],
  ['dotnet add src/A/A.csproj reference src/B/B.csproj', 'write src/A/A.csproj; unknown'],
  ['dotnet outdated -u', 'unnamed .'],
  ['dotnet user-secrets init', 'unnamed .; unknown'],
]);
