"""The same script gives the same numbers in every language, and nothing waits."""

import pytest

from grader.languages.base import Driver

PROGRAMS = {
    "cpp": """#include <cstdio>
        #include <cstdlib>
        #include <ctime>
        #include <unistd.h>
        int main() {
            srand(time(0));
            sleep(30), usleep(900000), system("echo ran");
            for (int i = 0; i < 4; i++) printf("%d ", rand());
            printf("%ld", (long)time(0));
            for (time_t end = time(0) + 30; time(0) < end;) {}
        }""",
    "python": """import os, time
from deckgrader_runtime import rand
time.sleep(30), os.system("echo ran")
print(*[rand() for _ in range(4)], int(time.time()), end="")
end = time.time() + 30
while time.time() < end: pass""",
    "javascript": """const draw = () => Math.random() * 2 ** 31;
        const drawn = [];
        setTimeout(() => process.stdout.write([...drawn, new Date() / 1000].join(" ")), 30000);
        const timer = setInterval(() => drawn.push(draw()) == 4 && clearInterval(timer), 5000);""",
    "java": """import java.util.Random;
        public class Main {
            public static void main(String[] arguments) throws Exception {
                Thread.sleep(30000);
                Random source = new Random(System.nanoTime());
                for (int i = 0; i < 2; i++) {
                    System.out.print(source.nextInt(Integer.MAX_VALUE) + " ");
                    System.out.print((long) (Math.random() * (1L << 31)) + " ");
                }
                System.out.print(System.currentTimeMillis() / 1000);
            }
        }""",
}


def stream(seed, count):
    for _ in range(count):
        seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
        yield seed >> 33


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_whole_program_takes_its_script_from_the_environment(build, language):
    built = build(language, PROGRAMS[language])
    scripted = built.output(DECKGRADER_RAND="4000000000,20,0")
    assert list(map(int, scripted.split())) == [20, 0, *stream(4000000000, 2), 1_500_000_000]
    assert list(map(int, built.output().split())) == [*stream(0, 4), 1_500_000_000]


def test_a_cpp_driver_scripts_and_counts(build):
    main = """#include <stdio.h>
        #include "deckgrader_runtime.h"
        int draw();
        int main() {
            for (int value = 7; value < 9; value++) {
                deckgrader_script_rand(&value, 1, 3);
                int first = draw(), second = draw();
                printf("%d %d %d %d ", first, second, deckgrader_rand_calls(), deckgrader_srand_calls());
            }
        }"""
    student = {"draw.cpp": "#include <cstdlib>\nint draw() { srand(1); return random(); }"}
    [streamed] = stream(3, 1)
    assert (
        build("cpp", student, Driver(shared={"main.cpp": main})).output()
        == f"7 {streamed} 2 2 8 {streamed} 2 2 "
    )


def test_a_students_own_function_wins_over_the_run_time(build):
    source = (
        '#include <cstdio>\nextern "C" int rand() throw() { return 4; }\nint main() { printf("%d", rand()); }'
    )
    assert build("cpp", source).output() == "4"


def test_the_cxx11_sources_of_chance_repeat_too(build):
    source = """#include <chrono>
        #include <cstdio>
        #include <random>
        int main() {
            std::random_device device;
            printf("%u %ld", device(), (long)std::chrono::system_clock::now().time_since_epoch().count());
        }"""
    assert build("cpp", source, standard="c++11").output(DECKGRADER_RAND="0,5") == "5 1500000000000000000"


def test_pythons_random_follows_the_seed_and_ignores_the_students(build):
    student = (
        "import random\ndef draw():\n    random.seed()\n    return random.random(), random.Random().random()"
    )
    main = """import deckgrader_runtime as runtime, game
for seed in (1, 1, 2):
    runtime.script_rand([], seed)
    print(game.draw(), hash("a"), runtime.srand_calls())"""
    built = build("python", {"game.py": student}, Driver(shared={"harness.py": main}, entry="harness.py"))
    first, same, other = built.output().splitlines()
    assert first == same != other
    assert first.endswith(" 1")
    assert built.output().splitlines()[0] == first
