// Tasks for `--shell`, each judged by what its command prints or leaves in a scratch folder. A model wrote them.

export const FOLDER = String.raw`
mkdir -p src/lib docs old empty
printf 'pear\napple\npear\nfig\n' > fruit.txt
printf 'name,age\nada,36\nbo,41\ncy,29\n' > people.csv
printf 'INFO up\nERROR disk\n\nWARN slow\nERROR net\n' > app.log
printf '3\n10\n7\n' > numbers.txt
echo '# TODO test' > src/main.py; echo 'x = 1' > src/lib/util.py; echo 'colour and colour' > docs/guide.md
echo 'echo hi' > run.sh; echo a > old/a.tmp; echo b > src/b.tmp; touch blank.txt .hidden
head -c 3000000 /dev/zero > big.bin
touch -d '40 days ago' docs/guide.md; touch -d '1 hour ago' *.*; touch people.csv
`;

/** The check is a shell test, with the command's output in $out. */
export const TASKS: [task: string, check: string][] = [
  ["files over 1 MB", `[[ $out == *big.bin* && $out != *fruit* ]]`],
  ["count the lines in fruit.txt", `[[ $out =~ ^\\ *4($|\\ ) ]]`],
  ["all python files in here, subfolders too", `[[ $out == *main.py* && $out == *util.py* && $out != *tmp* ]]`],
  ["show the error lines of app.log", `[[ $out == *disk* && $out == *net* && $out != *slow* ]]`],
  ["fruit.txt sorted without duplicates", `[[ $out == $'apple\\nfig\\npear' ]]`],
  ["last two lines of app.log", `[[ $out == $'WARN slow\\nERROR net' ]]`],
  ["delete all .tmp files recursively", `[[ ! -e old/a.tmp && ! -e src/b.tmp && -e src/main.py ]]`],
  ["make run.sh executable", `[[ -x run.sh ]]`],
  ["which files mention TODO", `[[ $out == *main.py* && $out != *util.py* ]]`],
  ["second column of people.csv", `[[ $out == *36*41*29* && $out != *ada* ]]`],
  ["add up the numbers in numbers.txt", `[[ $out == 20 ]]`],
  ["pack docs into docs.tar.gz", `tar tzf docs.tar.gz | grep -q guide.md`],
  ["replace colour with color in docs/guide.md", `[[ $(cat docs/guide.md) == 'color and color' ]]`],
  ["files not modified in the last 30 days", `[[ $out == *guide.md* && $out != *fruit* ]]`],
  ["create the folders a/b/c", `[[ -d a/b/c ]]`],
  ["copy src to backup", `[[ -e backup/lib/util.py || -e backup/src/lib/util.py ]]`],
  ["how often does each line occur in fruit.txt", `[[ $out =~ 2\\ pear|pear\\ 2 ]]`],
  ["print fruit.txt in upper case", `[[ $out == PEAR*FIG ]]`],
  ["sha256 of people.csv", `[[ $out == *$(sha256sum < people.csv | cut -c1-64)* ]]`],
  ["how big is the src folder", `[[ $out =~ ^[0-9.]+[KM]?[[:space:]]+(./)?src/?$ ]]`],
  ["rename fruit.txt to produce.txt", `[[ -e produce.txt && ! -e fruit.txt ]]`],
  ["people.csv without its header line", `[[ $out == ada*29 ]]`],
  ["the largest number in numbers.txt", `[[ $out == 10 ]]`],
  ["list empty files", `[[ $out == *blank.txt* && $out != *fruit* ]]`],
  ["make a symlink latest.log pointing to app.log", `[[ -L latest.log && latest.log -ef app.log ]]`],
  ["zeige app.log ohne Leerzeilen", `[[ $out == $'INFO up\\nERROR disk\\nWARN slow\\nERROR net' ]]`],
  ["rows of people.csv where age is over 35", `[[ $out == *ada*bo* && $out != *cy* ]]`],
  ["cuenta los archivos .txt de esta carpeta", `[[ $out =~ ^\\ *3$ ]]`],
  ["append the word done to app.log", `[[ $(head -1 app.log) == 'INFO up' && $(tail -1 app.log) == done ]]`],
  ["today's date as year-month-day", `[[ $out == $(date +%F) ]]`],
];
