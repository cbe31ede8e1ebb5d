import java.io.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs one of JUnit's tests, each case with its own copy of every class. See languages/frameworks.py. */
public final class DeckgraderTests implements TestExecutionListener {
    private static final int LONGEST_TEXT = 20000;
    private static final OutputStream OUTPUT = new FileOutputStream(FileDescriptor.out);
    private static final Launcher LAUNCHER = LauncherFactory.create();
    private static String key;
    private static boolean runsOneCase;

    private final String owner, method;
    private String caseName = "";
    private boolean isAnnounced, hasResult;

    private DeckgraderTests(String owner, String method) {
        this.owner = owner;
        this.method = method;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        key = input.readLine();
        runsOneCase = Arrays.asList(arguments).contains("--one");
        for (String line : input.lines().collect(Collectors.toList())) {
            List<String> fields = Arrays.asList(line.split("\t"));
            DeckgraderTests test = new DeckgraderTests(fields.get(1), fields.get(2));
            try {
                test.run(Integer.parseInt(fields.get(0)), fields.subList(3, fields.size()));
            } catch (ClassNotFoundException | RuntimeException | LinkageError error) {
                test.fail("", error);
            }
            tell("done");
        }
        Runtime.getRuntime().halt(0);
    }

    private void run(int leftOut, List<String> classes) throws ClassNotFoundException, IOException {
        ClassLoader loader = startAfresh();
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (String name : classes) selectors.add(DiscoverySelectors.selectClass(loader.loadClass(name)));
        TestPlan plan = LAUNCHER.discover(LauncherDiscoveryRequestBuilder.request().selectors(selectors).build());
        List<TestIdentifier> found = new ArrayList<>();
        for (TestIdentifier root : plan.getRoots())
            for (TestIdentifier each : plan.getDescendants(root)) if (isWanted(each)) found.add(each);
        if (found.isEmpty()) return;

        // A template's cases are known only as they run, so their numbers are tried until one finds nothing.
        boolean isTemplate = found.get(0).getUniqueId().contains("[test-template:");
        for (int index = leftOut; isTemplate || index < found.size(); index++) {
            TestIdentifier test = found.get(index % found.size());
            int number = index / found.size() + 1;
            String name = test.getLegacyReportingName().replaceAll("\\(.*\\)$", "");
            caseName = source(test).getClassName().replace('$', '.') + "." + name + (isTemplate ? "[" + number + "]" : "");
            isAnnounced = hasResult = false;
            if (number == 1) announce();
            Set<Thread> threads = Thread.getAllStackTraces().keySet();
            startAfresh();
            String id = test.getUniqueId() + (isTemplate ? "/[test-template-invocation:#" + number + "]" : "");
            LAUNCHER.execute(
                    LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectUniqueId(id)).build(), this);
            if (!isAnnounced) return;
            if (!hasResult) tell("skip", "");
            tell("end");
            if (runsOneCase) Runtime.getRuntime().halt(0);
            // What a timeout has left running would use up the next case's time.
            for (Thread thread : Thread.getAllStackTraces().keySet())
                if (!threads.contains(thread) && thread.getState() == Thread.State.RUNNABLE) Runtime.getRuntime().halt(0);
        }
    }

    private boolean isWanted(TestIdentifier test) {
        MethodSource source = source(test);
        if (source == null || !source.getMethodName().equals(method)) return false;
        return source.getJavaMethod().getDeclaringClass().getName().equals(owner);
    }

    private static MethodSource source(TestIdentifier test) {
        return (MethodSource) test.getSource().filter(MethodSource.class::isInstance).orElse(null);
    }

    /** New statics, the same random numbers, and standard streams that no earlier case has closed. */
    private static ClassLoader startAfresh() throws IOException {
        String path = System.getProperty("java.class.path");
        URL[] own = {new File(path.substring(path.lastIndexOf(':') + 1)).toURI().toURL()};
        ClassLoader loader = new URLClassLoader(own, DeckgraderTests.class.getClassLoader()) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                return name.contains(".") || findResource(name + ".class") == null
                        ? super.loadClass(name, resolve)
                        : findClass(name);
            }
        };
        loader.setDefaultAssertionStatus(true);
        Thread.currentThread().setContextClassLoader(loader);
        DeckgraderRuntime.scriptRand(new int[0], 0);
        DeckgraderRuntime.keepsSeeds = true;
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(OUTPUT, true, "UTF-8") {
            @Override
            public void close() {}
        });
        return loader;
    }

    private void announce() {
        Duration used = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        if (!isAnnounced) tell("case", caseName, String.valueOf(used.toMillis() / 1000.0));
        isAnnounced = true;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) announce();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest()) announce();
        if (isAnnounced) tell("skip", String.valueOf(reason));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        hasResult |= test.isTest();
        Throwable error = result.getThrowable().orElse(new Error());
        if (!isAnnounced || result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) return;
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) tell("skip", String.valueOf(error.getMessage()));
        else fail(test.getUniqueId().matches(".*:#\\d+]") ? test.getDisplayName() + ": " : "", error);
    }

    private void fail(String arguments, Throwable error) {
        int line = 0;
        for (StackTraceElement frame : error.getStackTrace())
            if (frame.getClassName().equals(owner)) line = frame.getLineNumber();
        StringBuilder trace = new StringBuilder();
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < 5; depth++, cause = cause.getCause()) {
            trace.append(depth == 0 ? "" : "Caused by: ").append(cause).append("\n");
            Arrays.stream(cause.getStackTrace()).limit(30).forEach(frame -> trace.append("\tat " + frame + "\n"));
        }
        boolean isAssertion = error instanceof AssertionError && error.getMessage() != null;
        tell("fail", "", String.valueOf(line), arguments + (isAssertion ? error.getMessage() : error), trace.toString());
    }

    private static void tell(String... fields) {
        StringJoiner text = new StringJoiner("\u001f", key, key);
        for (String field : fields) text.add(field.substring(0, Math.min(field.length(), LONGEST_TEXT)));
        try {
            OUTPUT.write(text.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }
}
