import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs cases for a binding, which extends it. The trace is described in trace.py. */
public abstract class DeckgraderCalls {
    private static final int MOST_FRAMES = 30;

    private final PrintStream trace = new PrintStream(new FileOutputStream(FileDescriptor.out));
    private final Thread main = Thread.currentThread();
    private volatile long calls;

    protected abstract void perform(String command, int[] numbers) throws Throwable;

    /** This and `returned` go around every call of the student's code. */
    protected final void calling(String function, int... arguments) {
        StringBuilder text = new StringBuilder(">").append(function);
        for (int argument : arguments) text.append(' ').append(argument);
        say(text);
        calls++;
    }

    protected final void returned(int[]... lists) {
        say(new StringBuilder("=").append(Arrays.deepToString(lists)));
    }

    protected final void serve(String[] arguments) throws IOException {
        List<String> cases = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) cases.add(line);
        PrintStream nowhere = new PrintStream(new OutputStream() {
            @Override
            public void write(int value) {}
        });
        System.setOut(nowhere);
        if (System.getenv("DECKGRADER_STDERR") == null) System.setErr(nowhere);
        guard(Long.parseLong(arguments[0]) * 1000000);
        for (String line : cases) {
            say(".");
            try {
                for (String command : line.split(";")) {
                    String[] words = command.split(" ");
                    int[] numbers = new int[words.length - 1];
                    for (int i = 0; i < numbers.length; i++) numbers[i] = Integer.parseInt(words[i + 1]);
                    perform(words[0], numbers);
                }
            } catch (Throwable error) {
                while (error.getCause() != null) error = error.getCause();
                fault("throw", error.toString(), error.getStackTrace());
            }
        }
        Runtime.getRuntime().halt(0);
    }

    private void guard(final long patience) {
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                fault("exit", "System.exit", main.getStackTrace());
            }
        });
        new Thread() {
            @Override
            public void run() {
                // The management classes are slow to load, so the clock is read only once a call looks stuck.
                long watched = -1, since = -1;
                while (true) {
                    java.util.concurrent.locks.LockSupport.parkNanos(100000000);
                    if (watched != calls) {
                        watched = calls;
                        since = -1;
                        continue;
                    }
                    long now = ManagementFactory.getThreadMXBean().getThreadCpuTime(main.getId());
                    if (since < 0) since = now;
                    if (now - since > patience && watched == calls) break;
                }
                fault("hang", "Timeout", main.getStackTrace());
                Runtime.getRuntime().halt(0);
            }
        }.start();
    }

    private void fault(String kind, String cause, StackTraceElement[] frames) {
        StringBuilder report = new StringBuilder(cause.substring(0, Math.min(cause.length(), 300)).replace('\n', ' '));
        for (StackTraceElement frame : Arrays.copyOf(frames, Math.min(frames.length, MOST_FRAMES))) {
            report.append("\n\tat ").append(frame.getClassName()).append('.').append(frame.getMethodName());
            report.append('(').append(frame.getFileName()).append(':').append(frame.getLineNumber()).append(')');
        }
        StringBuilder text = new StringBuilder("![\"").append(kind).append("\",\"");
        for (char letter : report.toString().toCharArray()) {
            if (letter >= ' ' && letter != '"' && letter != '\\') text.append(letter);
            else text.append("\\u00").append(Integer.toHexString(0x100 + letter).substring(1));
        }
        say(text.append("\"]"));
    }

    private void say(CharSequence text) {
        byte[] line = new StringBuilder("\036deckgrader ").append(text).append('\n').toString()
            .getBytes(java.nio.charset.StandardCharsets.UTF_8);
        trace.write(line, 0, line.length);
    }
}
