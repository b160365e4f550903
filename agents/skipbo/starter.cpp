// A Skip-Bo agent for cardhall. With this file saved as mybot.cpp:
//
//   cardhall play --game skipbo mybot.cpp random     watch one game
//   cardhall check --game skipbo mybot.cpp           try the corner cases
//   cardhall match --game skipbo mybot.cpp greedy    find out which is better
//
// stdout is for moves alone: print anything else to cerr.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

struct Game {  // Each game gets a new one. Cards are 1 to 12, and 0 is wild.
    mt19937 rng;
    int stockTop = 0, wildsPlayed = 0;
    vector<int> hand, builds;      // a build pile takes its height plus one
    vector<vector<int>> discards;  // your four piles, bottom to top
    vector<string> legal;          // "build SOURCE INDEX PILE", "discard INDEX PILE" or "pass"

    // Your strategy goes here. Return one of `legal`. Only stock cards score.
    string choose() {
        for (string wanted : {"build stock", "build"})
            for (string move : legal)
                if (move.find(wanted) == 0) return move;
        return legal[rng() % legal.size()];  // With rng, --seed repeats a game exactly.
    }
};

template <class T> istream& operator>>(istream& in, vector<T>& list) {  // its length comes first
    int count = 0;
    in >> count;
    list.resize(count);
    for (T& item : list) in >> item;
    return in;
}

int main() {
    Game game;
    for (string line, word, source; getline(cin, line);) {
        istringstream in(line);
        int seed, seat, index, pile, card;
        in >> word;
        if (word == "start" && in >> seed) game = Game(), game.rng.seed(seed);
        if (word == "built" && in >> seat >> source >> index >> pile >> card)
            game.wildsPlayed += card == 0;
        if (word == "hand") in >> game.hand;
        if (word == "stock_top") in >> game.stockTop;
        if (word == "builds") in >> game.builds;
        if (word == "discards") in >> game.discards;
        if (word == "legal" && getline(in >> ws, line)) game.legal.push_back(line);
        if (word == "go") {
            cout << game.choose() << endl;  // endl also flushes
            game.legal.clear();
        }
    }
}
