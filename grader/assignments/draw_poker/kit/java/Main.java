import java.util.Scanner;

// Plays your game in the terminal. You need not change or hand in this file.
public class Main {
    static final String[] RANKS = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");

    static String names(Player player) {
        StringBuilder text = new StringBuilder();
        for (int card : player.value) text.append("SHDC".charAt(card / 13)).append(RANKS[card % 13]).append(' ');
        return text.toString();
    }

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        Poker3 game = new Poker3();
        while (true) {
            game.deal();
            System.out.print("You hold " + names(game.user) + "and $" + game.money + ". Bet how many dollars? ");
            if (!input.hasNextLine()) return;
            String dollars = input.nextLine().trim();
            for (int left = dollars.matches("[0-9]{1,4}") ? Integer.parseInt(dollars) : 0; left > 0; left--) game.betOne();
            System.out.print("Exchange which cards, from 0 to 4? ");
            String places = input.hasNextLine() ? input.nextLine() : "";
            for (int place = 0; place < 5; place++) game.change[place] = places.contains("" + place);
            game.change();
            game.user.check();
            game.dealer.check();
            int winner = game.judge();
            game.pay(winner);
            System.out.println("user   " + names(game.user) + "usefulValue " + game.user.usefulValue);
            System.out.println("dealer " + names(game.dealer) + "usefulValue " + game.dealer.usefulValue);
            System.out.println("judge() = " + winner + "\n");
        }
    }
}
