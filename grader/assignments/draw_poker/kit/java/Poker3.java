// The handout gives every rule. Add what you like, but keep these members as they are.
public class Poker3 {
    boolean[] use = new boolean[52];   // the cards dealt in this round
    boolean[] change = new boolean[5]; // the user's cards that are chosen for the exchange
    Player user = new Player();
    Player dealer = new Player();
    int money = 100;
    int bet = 0;

    // Starts a round: five random cards each.
    void deal() {
    }

    // Bets one more dollar.
    void betOne() {
    }

    // Replaces the chosen cards with unused ones.
    void change() {
    }

    // Both hands have been checked. 0 if the user wins, 1 if the dealer wins, 2 for a push.
    int judge() {
        return -1;
    }

    // Settles the bet, given what judge() returned.
    void pay(int winner) {
    }
}
