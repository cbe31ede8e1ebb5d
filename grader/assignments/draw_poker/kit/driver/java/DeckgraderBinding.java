public class DeckgraderBinding extends DeckgraderCalls {
    private Poker3 game;
    private int answer;

    public static void main(java.lang.String[] arguments) throws java.io.IOException {
        new DeckgraderBinding().serve(arguments);
    }

    @Override
    protected void perform(java.lang.String command, int[] numbers) {
        if (command.equals("new")) {
            DeckgraderRuntime.scriptRand(new int[0], numbers[0]);
            calling("load");
            game = new Poker3();
            game.money = numbers[1];
            game.bet = 0;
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
            case "stake": game.bet = numbers[0]; break;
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
        int[] scalars = {game.money, game.bet, answer, game.user.usefulValue, game.dealer.usefulValue};
        returned(scalars, game.user.value, game.dealer.value, marked());
    }

    private void lay(int[] cards) {
        java.util.Arrays.fill(game.use, false);
        for (int i = 0; i < 10; i++) {
            (i < 5 ? game.user : game.dealer).value[i % 5] = cards[i];
            game.use[cards[i]] = true;
        }
    }

    private int[] marked() {
        int[] cards = new int[52];
        int count = 0;
        for (int card = 0; card < 52; card++) if (game.use[card]) cards[count++] = card;
        return java.util.Arrays.copyOf(cards, count);
    }
}
