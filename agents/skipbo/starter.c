// A Skip-Bo agent for cardhall. With this file saved as mybot.c:
//
//   cardhall play --game skipbo mybot.c random     watch one game
//   cardhall check --game skipbo mybot.c           try the corner cases
//   cardhall match --game skipbo mybot.c greedy    find out which is better
//
// stdout is for moves alone: print anything else to stderr.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PILES = 4, CARDS = 162, MOVES = 100, MOVE_LENGTH = 32 };

typedef struct { int count, items[CARDS]; } List;

// The program is started anew for each game. Cards are 1 to 12, and 0 is wild.
int stock_top, legal_count;
List hand, builds;               // a build pile takes its height plus one
List discards[PILES];            // your four piles, bottom to top
char legal[MOVES][MOVE_LENGTH];  // "build SOURCE INDEX PILE", "discard INDEX PILE" or "pass"

// Your strategy goes here. Return one of `legal`. Only stock cards score.
const char *choose(void) {
    const char *wanted[] = {"build stock", "build"};
    for (int w = 0; w < 2; w++)
        for (int i = 0; i < legal_count; i++)
            if (strstr(legal[i], wanted[w])) return legal[i];
    return legal[rand() % legal_count];  // With rand, --seed repeats a game exactly.
}

// The next word of the line.
int number(void) { return atoi(strtok(NULL, " \r\n")); }

void read_list(List *list) {  // its length comes first
    list->count = number();
    for (int i = 0; i < list->count; i++) list->items[i] = number();
}

int main(void) {
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        char *first = strtok(line, " \r\n");
        if (!first) continue;
        if (!strcmp(first, "start")) srand(number());
        if (!strcmp(first, "hand")) read_list(&hand);
        if (!strcmp(first, "stock_top")) stock_top = number();
        if (!strcmp(first, "builds")) read_list(&builds);
        if (!strcmp(first, "discards"))
            for (int i = 0, count = number(); i < count; i++) read_list(&discards[i]);
        if (!strcmp(first, "legal")) strcpy(legal[legal_count++], strtok(NULL, "\r\n"));
        if (!strcmp(first, "go")) {
            puts(choose());
            fflush(stdout);  // Without this, the move is never sent.
            legal_count = 0;
        }
    }
    return 0;
}
