// A Skip-Bo agent for cardhall. With this file saved as MyBot.java:
//
//   cardhall play --game skipbo MyBot.java random     watch one game
//   cardhall check --game skipbo MyBot.java           try the corner cases
//   cardhall match --game skipbo MyBot.java greedy    find out which is better
//
// System.out is for moves alone: print anything else to System.err.
// All the lines are listed in your assignment's README.md, and in the manual's languages.md.
import java.io.*;
import java.util.*;

class Bot {  // Each game gets a new one. Cards are 1 to 12, and 0 is wild.
    Random rng;
    int stockTop, wildsPlayed;
    int[] hand, builds;                      // a build pile takes its height plus one
    int[][] discards;                        // your four piles, bottom to top
    List<String> legal = new ArrayList<>();  // "build SOURCE INDEX PILE", "discard INDEX PILE", "pass"

    // Your strategy goes here. Return one of `legal`. Only stock cards score.
    String choose() {
        for (String wanted : List.of("build stock", "build"))
            for (String move : legal) if (move.startsWith(wanted)) return move;
        return legal.get(rng.nextInt(legal.size()));  // With rng, --seed repeats a game exactly.
    }

    static int number(StringTokenizer words) { return Integer.parseInt(words.nextToken()); }

    static int[] list(StringTokenizer words) {  // its length comes first
        int[] items = new int[number(words)];
        Arrays.setAll(items, i -> number(words));
        return items;
    }

    public static void main(String[] args) throws IOException {
        Bot bot = new Bot();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            StringTokenizer words = new StringTokenizer(line);
            switch (words.nextToken()) {
                case "start": bot = new Bot(); bot.rng = new Random(number(words)); break;
                case "built": if (line.endsWith(" 0")) bot.wildsPlayed++; break;  // the card is last
                case "hand": bot.hand = list(words); break;
                case "stock_top": bot.stockTop = number(words); break;
                case "builds": bot.builds = list(words); break;
                case "discards":
                    bot.discards = new int[number(words)][];
                    Arrays.setAll(bot.discards, i -> list(words));
                    break;
                case "legal": bot.legal.add(line.substring("legal ".length())); break;
                case "go":
                    System.out.println(bot.choose());
                    System.out.flush();
                    bot.legal.clear();
            }
        }
    }
}
