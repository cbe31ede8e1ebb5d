import java.util.Collections;
import java.util.List;

/**
 * Makes a program repeatable and quick. The build points the student's calls of Math.random,
 * new Random(), Collections.shuffle, Thread.sleep and the clock at this class.
 */
public final class DeckgraderRuntime {
    public static final int RAND_MAX = Integer.MAX_VALUE;
    private static final long START_TIME = 1500000000000L;

    /** For unit tests, which may seed a generator and expect its real sequence. */
    public static boolean keepsSeeds;

    private static int[] script;
    private static long state;
    private static long calls;
    private static long clockReadings;

    static {
        // DECKGRADER_RAND holds the seed and then the raw values, with commas or spaces between.
        String setting = System.getenv("DECKGRADER_RAND");
        String[] numbers = (setting == null || setting.isEmpty() ? "0" : setting).replace(',', ' ').split(" ");
        int[] values = new int[numbers.length - 1];
        for (int i = 0; i < values.length; i++) values[i] = Integer.parseInt(numbers[i + 1]);
        scriptRand(values, Long.parseLong(numbers[0]));
    }

    private DeckgraderRuntime() {}

    /** rand() returns these raw values, and then the same stream as in C++. */
    public static void scriptRand(int[] values, long seed) {
        script = values.clone();
        state = seed & 0xFFFFFFFFL;
        calls = clockReadings = 0;
    }

    public static int rand() {
        if (calls++ < script.length) return script[(int) calls - 1];
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) (state >>> 33);
    }

    public static int randCalls() {
        return (int) calls;
    }

    public static double random() {
        return rand() / (RAND_MAX + 1.0);
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, new Random());
    }

    public static void shuffle(List<?> list, java.util.Random source) {
        Collections.shuffle(list, source);
    }

    public static void sleep(long milliseconds) throws InterruptedException {}

    public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {}

    /** The clock stands still for a thousand readings a second, so that a loop that waits on it ends. */
    public static long currentTimeMillis() {
        return START_TIME + clockReadings++ / 1000 * 1000;
    }

    public static long nanoTime() {
        return currentTimeMillis() * 1000000;
    }

    /** Each value costs one call of rand(), and a seed is ignored, as srand is in C++. */
    public static class Random extends java.util.Random {
        private static final long serialVersionUID = 1;

        private boolean isSeeded;

        public Random() {
            isSeeded = false; // the parent's constructor has called setSeed
        }

        public Random(long seed) {
            setSeed(seed);
        }

        @Override
        public synchronized void setSeed(long seed) {
            super.setSeed(seed);
            isSeeded = keepsSeeds;
        }

        @Override
        protected int next(int bits) {
            return isSeeded ? super.next(bits) : rand() << 1 >>> (32 - bits);
        }

        @Override
        public int nextInt(int bound) {
            if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
            return isSeeded ? super.nextInt(bound) : rand() % bound;
        }

        public int nextInt(int origin, int bound) {
            return origin + nextInt(bound - origin);
        }

        @Override
        public double nextDouble() {
            return isSeeded ? super.nextDouble() : random();
        }
    }
}
