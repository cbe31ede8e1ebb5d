public class DeckgraderBinding extends DeckgraderCalls {
    private Poker3 game;
    private int answer;
    private DeckgraderStatics statics;
    // By reflection, since a student may well make these private.
    private java.lang.reflect.Field use, money, bet;

    public static void main(java.lang.String[] arguments) throws java.io.IOException {
        new DeckgraderBinding().serve(arguments);
    }

    @Override
    protected void perform(java.lang.String command, int[] numbers) throws java.lang.Exception {
        if (command.equals("new")) {
            DeckgraderRuntime.scriptRand(new int[0], numbers[0]);
            calling("load");
            if (statics == null) statics = new DeckgraderStatics(Poker3.class, Player.class);
            statics.restore();
            game = new Poker3();
            use = field("use");
            money = field("money");
            bet = field("bet");
            money.set(game, numbers[1]);
            bet.set(game, 0);
            answer = -1;
            returned();
            return;
        }
        if (command.equals("pay") && numbers.length == 0) {
            if (answer < 0 || answer > 2) return;
            numbers = new int[] {answer};
        }
        calling(command, command.equals("lay") ? new int[0] : numbers);
        switch (command) {
            case "lay": lay(numbers); break;
            case "stake": bet.set(game, numbers[0]); break;
            case "deal": game.deal(); break;
            case "betOne": game.betOne(); break;
            case "change":
                java.util.Arrays.fill(game.change, false);
                for (int place : numbers) game.change[place] = true;
                game.change();
                break;
            case "user.check": game.user.check(); break;
            case "dealer.check": game.dealer.check(); break;
            case "judge": answer = game.judge(); break;
            default: game.pay(numbers[0]);
        }
        int[] scalars = {amount(money), amount(bet), answer, game.user.usefulValue, game.dealer.usefulValue};
        returned(scalars, game.user.value, game.dealer.value, marked());
    }

    private static java.lang.reflect.Field field(java.lang.String name) throws java.lang.NoSuchFieldException {
        for (java.lang.Class<?> kind = Poker3.class; kind != null; kind = kind.getSuperclass()) {
            for (java.lang.reflect.Field field : kind.getDeclaredFields()) {
                if (!field.getName().equals(name)) continue;
                field.setAccessible(true);
                return field;
            }
        }
        throw new java.lang.NoSuchFieldException("Poker3." + name);
    }

    private int amount(java.lang.reflect.Field field) throws java.lang.IllegalAccessException {
        return ((java.lang.Number) field.get(game)).intValue();
    }

    private void lay(int[] cards) throws java.lang.IllegalAccessException {
        // It may be the deal that makes these.
        if (game.user == null || game.user.value == null || use.get(game) == null) game.deal();
        boolean[] used = (boolean[]) use.get(game);
        java.util.Arrays.fill(used, false);
        for (int i = 0; i < 10; i++) {
            (i < 5 ? game.user : game.dealer).value[i % 5] = cards[i];
            used[cards[i]] = true;
        }
    }

    private int[] marked() throws java.lang.IllegalAccessException {
        boolean[] used = (boolean[]) use.get(game);
        int[] cards = new int[52];
        int count = 0;
        for (int card = 0; card < 52; card++) if (used[card]) cards[count++] = card;
        return java.util.Arrays.copyOf(cards, count);
    }
}
