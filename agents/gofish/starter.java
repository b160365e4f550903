// A Go Fish agent for cardhall. With this file saved as MyBot.java:
//
//   cardhall play MyBot.java random     watch one game
//   cardhall check MyBot.java           try the corner cases
//   cardhall match MyBot.java random    find out which is better
//
// System.out is for moves alone: print anything else to System.err.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
import java.io.*;
import java.util.*;

class Bot {  // Each game gets a new one.
    Random rng;
    int seat;
    List<Integer> hand = new ArrayList<>();      // ranks: 1 is the ace, and 13 the king
    List<int[]> legal = new ArrayList<>();       // {seat to ask, rank}
    boolean[][] known = new boolean[6][14];      // players ask only for ranks that they hold

    // Your strategy goes here. Return one of `legal`.
    int[] choose() {
        List<int[]> likely = new ArrayList<>();
        for (int[] ask : legal) if (known[ask[0]][ask[1]]) likely.add(ask);
        if (!likely.isEmpty()) return likely.get(rng.nextInt(likely.size()));
        return legal.get(rng.nextInt(legal.size()));  // With rng, --seed repeats a game exactly.
    }

    static boolean isNumber(String word) {
        for (char c : word.toCharArray()) if (c < '0' || c > '9') return false;
        return word.length() <= 9;
    }

    public static void main(String[] args) throws IOException {
        Bot bot = new Bot();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            int[] n = new int[words.length];  // the words as numbers
            for (int i = 1; i < words.length; i++)
                if (isNumber(words[i])) n[i] = Integer.parseInt(words[i]);
            switch (words[0]) {
                case "start": bot = new Bot(); bot.rng = new Random(n[1]); break;
                case "seat": bot.seat = n[1]; break;
                case "asked": bot.known[n[1]][n[3]] = true; break;    // seat target rank
                // To do better, read "gave SEAT TARGET COUNT RANK" and "booked SEAT COUNT RANK" too:
                // after either, that seat has no more cards of that rank.
                case "hand":                                          // count rank suit rank suit
                    bot.hand.clear();
                    for (int i = 2; i < words.length; i += 2) bot.hand.add(n[i]);
                    break;
                case "legal": bot.legal.add(new int[] {n[2], n[3]}); break;
                case "go":
                    int[] ask = bot.choose();
                    System.out.println("ask " + ask[0] + " " + ask[1]);
                    System.out.flush();
                    bot.legal.clear();
            }
        }
    }
}
