/**
 * Every script works the same way. It scans the words typed so far for the command, and for a flag that still needs
 * its value. Then it looks up the completions for that position in the table.
 */
import type { CompletionTable, Offer, Word } from './completion-table.js';

/** The argument of `drystone completion` that prints the project's stacks, one per line. */
export const LIST_STACKS = 'stacks';

/**
 * Pairs each position on a command line with its completions. A position is a flag that needs a value (`--stack`),
 * a command's path (`/up`), or a path followed by a dash, which stands for the command's flags (`/up-`).
 */
function places({ commands, values }: CompletionTable): (readonly [string, Offer])[] {
  return [
    ...values,
    ...commands.flatMap(({ path, flags, next }) => [[path, next] as const, [`${path}-`, flags] as const]),
  ].filter(([, offer]) => offer.length > 0);
}

const paths = ({ commands }: CompletionTable): string[] => commands.map(({ path }) => path);
const valueFlags = ({ values }: CompletionTable): string[] => [...values.keys()];
const posixQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const fishQuoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
// PowerShell treats curly quotes as straight ones, so they are escaped too.
const powershellQuoted = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;

type Actions = Readonly<Record<Exclude<Offer, object>, string>> & {
  readonly words: (words: readonly Word[]) => string;
};

function cases(table: CompletionTable, actions: Actions, row: (place: string, action: string) => string): string {
  return places(table)
    .map(([place, offer]) => row(place, typeof offer === 'string' ? actions[offer] : actions.words(offer)))
    .join('\n');
}

/** The body of the loop over the words so far, for bash and zsh. */
function readWord(table: CompletionTable): string {
  return `    if [[ -n $flag ]]; then
      [[ $flag == -C || $flag == --cwd ]] && dir=$word
      flag=
      continue
    fi
    case $word in ${valueFlags(table).join('|')}) flag=$word ;; esac
    case \${place%/}/$word in ${paths(table).join('|')}) place=\${place%/}/$word ;; esac`;
}

function bash(table: CompletionTable): string {
  const actions: Actions = {
    stacks: `offer=$(drystone completion ${LIST_STACKS} --cwd "\${dir/#\\~/$HOME}" 2>/dev/null)`,
    files: 'compopt -o default 2>/dev/null',
    folders: 'compopt -o dirnames 2>/dev/null',
    words: (words) => `offer=${posixQuoted(words.map(({ text }) => text).join(' '))}`,
  };
  return `# Add this line to ~/.bashrc: eval "$(drystone completion bash)"
_drystone() {
  local current=\${COMP_WORDS[COMP_CWORD]} place=/ flag= dir=. offer= word i
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=\${COMP_WORDS[i]}
    # Bash splits --stack=dev into three words.
    [[ -n $flag && $word == = ]] && continue
${readWord(table)}
  done
  [[ -n $flag && $current == = ]] && current=
  [[ $current == -* ]] && place=$place-
  case \${flag:-$place} in
${cases(table, actions, (place, action) => `    ${place}) ${action} ;;`)}
  esac
  COMPREPLY=($(compgen -W "$offer" -- "$current"))
}
complete -F _drystone drystone
`;
}

function zsh(table: CompletionTable): string {
  const actions: Actions = {
    stacks: `offer=($(drystone completion ${LIST_STACKS} --cwd "\${dir/#\\~/$HOME}" 2>/dev/null))`,
    files: '_files; return',
    folders: '_files -/; return',
    words: (words) => `offer=(${words.map(({ text, help }) => posixQuoted(`${text}:${help}`)).join(' ')})`,
  };
  return `# Add this line to ~/.zshrc: eval "$(drystone completion zsh)"
_drystone() {
  local place=/ flag= dir=. word
  local -a offer
  for word in "\${(@Q)words[2,CURRENT-1]}"; do
${readWord(table)}
  done
  if [[ $PREFIX == --*=* ]]; then
    flag=\${PREFIX%%=*}
    compset -P 1 '*='
  fi
  [[ $PREFIX == -* ]] && place=$place-
  case \${flag:-$place} in
${cases(table, actions, (place, action) => `    ${place}) ${action} ;;`)}
  esac
  _describe drystone offer
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _drystone drystone
`;
}

function fish(table: CompletionTable): string {
  const actions: Actions = {
    stacks: `drystone completion ${LIST_STACKS} --cwd $dir 2>/dev/null`,
    files: '__fish_complete_path $current',
    folders: '__fish_complete_directories $current',
    words: (words) =>
      `printf '%s\\t%s\\n' ${words.map(({ text, help }) => `${fishQuoted(text)} ${fishQuoted(help)}`).join(' ')}`,
  };
  return `# Add this line to ~/.config/fish/config.fish: drystone completion fish | source
function __drystone_complete
  set -l current (commandline -ct)
  set -l place ''
  set -l flag ''
  set -l dir .
  for word in (commandline -opc)[2..-1]
    if test -n "$flag"
      contains -- $flag -C --cwd; and set dir (string replace -r '^~' $HOME -- $word)
      set flag ''
    else if contains -- $word ${valueFlags(table).join(' ')}
      set flag $word
    else if contains -- $place/$word ${paths(table).join(' ')}
      set place $place/$word
    end
  end
  test -z "$place"; and set place /
  set -l lead (string match -r -- '^--[^=]+=' "$current")
  if test -n "$lead"
    set flag (string trim -r -c = -- $lead)
    set current (string replace -- $lead '' "$current")
  end
  string match -q -- '-*' "$current"; and set place $place-
  test -n "$flag"; and set place $flag
  switch "at $place"
${cases(table, actions, (place, action) => `    case 'at ${place}'\n      ${action}`)}
  end | string replace -r -- '^' "$lead"
end
complete -c drystone -f -a '(__drystone_complete)'
`;
}

function powershell(table: CompletionTable): string {
  const list = (texts: readonly string[]): string => `@(${texts.map(powershellQuoted).join(', ')})`;
  // If a completer returns nothing, PowerShell completes paths by itself.
  const actions: Actions = {
    stacks: `drystone completion ${LIST_STACKS} --cwd $dir 2>$null`,
    files: '',
    folders: '',
    words: (words) => list(words.map(({ text, help }) => `${text} ${help}`)),
  };
  return `# Add this line to your $PROFILE: drystone completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName drystone -ScriptBlock {
  param($current, $line, $cursor)
  $place = '/'; $flag = ''; $dir = '.'
  foreach ($element in $line.CommandElements | Select-Object -Skip 1) {
    if ($element.Extent.EndOffset -ge $cursor) { break }
    $word = $element.Extent.Text.Trim('"', "'")
    $inner = $place.TrimEnd('/') + '/' + $word
    if ($flag) {
      if ($flag -cin '-C', '--cwd') { $dir = $word }
      $flag = ''
    }
    elseif ($word -cin ${list(valueFlags(table))}) { $flag = $word }
    elseif ($inner -cin ${list(paths(table))}) { $place = $inner }
  }
  if ($flag) { $place = $flag } elseif ($current.StartsWith('-')) { $place += '-' }
  $offer = switch -CaseSensitive ($place) {
${cases(table, actions, (place, action) => `    '${place}' { ${action} }`)}
  }
  foreach ($entry in $offer) {
    $parts = $entry -split ' ', 2
    if ($parts[0].StartsWith($current)) {
      [System.Management.Automation.CompletionResult]::new($parts[0], $parts[0], 'ParameterValue', $parts[-1])
    }
  }
}
`;
}

export const SCRIPTS: ReadonlyMap<string, (table: CompletionTable) => string> = new Map(
  Object.entries({ bash, zsh, fish, powershell }),
);
