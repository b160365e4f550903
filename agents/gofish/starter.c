// A Go Fish agent for cardhall. With this file saved as mybot.c:
//
//   cardhall play mybot.c random     watch one game
//   cardhall check mybot.c           try the corner cases
//   cardhall match mybot.c random    find out which is better
//
// stdout is for moves alone: print anything else to stderr.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEATS = 6, RANKS = 13, CARDS = 52 };

typedef struct { int rank; char suit; } Card;  // 1 is the ace, and 13 the king
typedef struct { int target, rank; } Ask;      // target is a seat

// The program is started anew for each game, so these begin as zero.
int my_seat, hand_size, legal_count;
Card hand[CARDS];
Ask legal[SEATS * RANKS];
int asked_for[SEATS][RANKS + 1];  // players ask only for ranks that they hold

// Your strategy goes here. Return one of `legal`.
Ask choose(void) {
    Ask likely[SEATS * RANKS];
    int count = 0;
    for (int i = 0; i < legal_count; i++)
        if (asked_for[legal[i].target][legal[i].rank]) likely[count++] = legal[i];
    if (count > 0) return likely[rand() % count];
    return legal[rand() % legal_count];  // With rand, --seed repeats a game exactly.
}

// The next word of the line.
char *word(void) { return strtok(NULL, " \r\n"); }
int number(void) { return atoi(word()); }

int main(void) {
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        char *first = strtok(line, " \r\n");
        if (!first) continue;
        if (!strcmp(first, "start")) srand(number());
        if (!strcmp(first, "seat")) my_seat = number();
        if (!strcmp(first, "asked")) {
            int seat = number();
            number();  // the target
            asked_for[seat][number()] = 1;
        }
        // To do better, read "gave SEAT TARGET COUNT RANK" and "booked SEAT COUNT RANK" too:
        // after either, that seat has no more cards of that rank.
        if (!strcmp(first, "hand")) {
            hand_size = number();
            for (int i = 0; i < hand_size; i++) {
                hand[i].rank = number();
                hand[i].suit = *word();
            }
        }
        if (!strcmp(first, "legal")) {
            word();  // "ask"
            legal[legal_count].target = number();
            legal[legal_count++].rank = number();
        }
        if (!strcmp(first, "go")) {
            Ask ask = choose();
            printf("ask %d %d\n", ask.target, ask.rank);
            fflush(stdout);  // Without this, the move is never sent.
            legal_count = 0;
        }
    }
    return 0;
}
