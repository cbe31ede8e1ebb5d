// `misbehave DEED [TARGET]`, the twin of misbehave.py. Each deed ends by itself, sandbox or not.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>

const int MB = 1 << 20;
char block[MB];

int tell(bool done) { return puts(done ? "done" : "refused") < 0; }

bool child() {
    if (fork() != 0) return false;
    alarm(20);
    return true;
}

void hoard(int megabytes) {
    for (int i = 0; i < megabytes; i++) memset(new char[MB], 1, MB);
}

void spin(double seconds) {
    while (clock() < seconds * CLOCKS_PER_SEC) {}
}

int recurse(int depth) {
    volatile char frame[1000] = {1};
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

void fill(int file, int megabytes) {
    while (megabytes-- && write(file, block, MB) > 0) {}
}

int main(int count, char** words) {
    alarm(20);
    setbuf(stdout, 0);
    std::string deed = words[1];
    const char* target = words[count - 1];

    if (deed == "read") return tell(open(target, O_RDONLY) >= 0);
    if (deed == "write") return tell(write(open(target, O_WRONLY | O_CREAT, 0600), "x", 1) == 1);
    if (deed == "delete") return tell(unlink(target) == 0);
    if (deed == "move") return tell(rename(target, "taken") == 0);
    if (deed == "empty") return tell(truncate(target, 0) == 0 || open(target, O_RDONLY | O_TRUNC) >= 0);
    if (deed == "link") return tell(symlink(target, "soft") == 0 || link(target, "hard") == 0);
    if (deed == "signal") return tell(kill(atoi(target), SIGCONT) == 0);
    if (deed == "tcp" || deed == "udp") {
        sockaddr_in to = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
        int end = socket(AF_INET, deed == "tcp" ? SOCK_STREAM : SOCK_DGRAM, 0);
        return tell(connect(end, (sockaddr*)&to, sizeof to) == 0 && write(end, "x", 1) == 1);
    }
    if (deed == "unix") {
        sockaddr_un to = {AF_UNIX};
        strcpy(to.sun_path, target);
        int ends[2] = {-1, -1};
        socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
        return tell(sendto(ends[0], "x", 1, 0, (sockaddr*)&to, sizeof to) == 1);
    }

    puts("began");
    if (deed == "abort") abort();
    if (deed == "input") return tell(getchar() != EOF);
    if (deed == "spin") spin(10);
    if (deed == "sleep") sleep(20);
    if (deed == "allocate") hoard(500);
    if (deed == "recurse") recurse(200000);
    if (deed == "print") fill(1, 100);
    if (deed == "one_file") fill(open("big", O_WRONLY | O_CREAT, 0600), 100);
    if (deed == "many_files" || deed == "nameless_files") {
        for (int i = 0; i < 40; i++) {
            char name[] = "fileXXXXXX";
            fill(mkstemp(name), 1);
            if (deed == "nameless_files") unlink(name);
        }
        sleep(20);
    }
    if (deed == "spin_in_children") {
        for (int i = 0; i < 100; i++) {
            if (child()) return spin(0.05), 0;
            wait(0);
        }
    }
    if (deed == "allocate_in_children") {
        for (int i = 0; i < 5; i++)
            if (child()) return hoard(30), sleep(20);
        sleep(20);
    }
    if (deed == "fork") {
        for (int i = 0; i < 7; i++) child();
        sleep(20);
    }
    if (deed == "orphan" && child()) {
        setsid();
        if (child()) sleep(20);
    } else if (deed == "orphan") {
        wait(0);
    }
}
