// The handout gives every rule. Add what you like, but keep these members as they are.
public class Player {
    int[] value = new int[5]; // the cards
    int usefulValue = 0;      // the combination
    int point = 0;            // for judge() to break a tie with, on a scale of your choice

    // Sets usefulValue and point from value.
    void check() {
    }
}
