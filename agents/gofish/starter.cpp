// A Go Fish agent for cardhall. With this file saved as mybot.cpp:
//
//   cardhall play mybot.cpp random     watch one game
//   cardhall check mybot.cpp           try the corner cases
//   cardhall match mybot.cpp random    find out which is better
//
// stdout is for moves alone: print anything else to cerr.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
#include <iostream>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

struct Card { int rank; char suit; };  // 1 is the ace, and 13 the king
struct Ask { int target, rank; };      // target is a seat

struct Game {  // Each game gets a new one.
    mt19937 rng;
    int seat = 0;
    vector<Card> hand;
    vector<Ask> legal;
    set<pair<int, int>> known;  // (seat, rank): players ask only for ranks that they hold

    // Your strategy goes here. Return one of `legal`.
    Ask choose() {
        vector<Ask> likely;
        for (Ask ask : legal)
            if (known.count({ask.target, ask.rank})) likely.push_back(ask);
        if (!likely.empty()) return likely[rng() % likely.size()];
        return legal[rng() % legal.size()];  // With rng, --seed repeats a game exactly.
    }
};

int main() {
    Game game;
    for (string line, word; getline(cin, line);) {
        istringstream in(line);
        int seed, seat, target, rank, count;
        in >> word;
        if (word == "start" && in >> seed) game = Game(), game.rng.seed(seed);
        if (word == "seat") in >> game.seat;
        if (word == "asked" && in >> seat >> target >> rank) game.known.insert({seat, rank});
        // To do better, read "gave SEAT TARGET COUNT RANK" and "booked SEAT COUNT RANK" too:
        // after either, that seat has no more cards of that rank.
        if (word == "hand" && in >> count) {
            game.hand.resize(count);
            for (Card& card : game.hand) in >> card.rank >> card.suit;
        }
        if (word == "legal" && in >> word >> target >> rank) game.legal.push_back({target, rank});
        if (word == "go") {
            Ask ask = game.choose();
            cout << "ask " << ask.target << " " << ask.rank << endl;  // endl also flushes
            game.legal.clear();
        }
    }
}
