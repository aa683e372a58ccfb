package falsework;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Where every JVM begins. native/wire.py describes the messages. */
public final class Main {
    private static final String SAMPLE =
        "import java.util.*; import java.util.stream.*; import java.io.*;"
        + "class A { int val; A next; public List<Integer> f(int[] a, List<String> b, A c) {"
        + " Map<Integer, Integer> m = new HashMap<>(); for (int x : a) m.merge(x, 1, Integer::sum);"
        + " Queue<int[]> q = new PriorityQueue<>((x, y) -> x[0] - y[0]); q.add(a);"
        + " switch (b.get(0) + a[0]) { case \"\": break; default: Arrays.sort(a); }"
        + " new Scanner(\"1\").nextInt(); String.format(\"%d\", 1); new StringTokenizer(\"\");"
        + " return Arrays.stream(a).boxed().collect(Collectors.toList()); } }";

    public static void main(String[] words) throws Exception {
        if (words[0].equals("rehearse")) {
            rehearse();
            return;
        }
        Channel channel = new Channel();
        if (words[0].equals("main")) {
            new Runner(channel).runMain();
            return;
        }
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        if (words[0].equals("serve")) {
            new Runner(channel).serve();
            return;
        }
        System.setOut(System.err);
        Compilation compilation = new Compilation();
        channel.send("ready");
        while (true) {
            channel.send(compilation.compile((List<?>) Json.parse(channel.receive())));
        }
    }

    /** Loads the classes that real work needs, so that they are in the archive. */
    private static void rehearse() throws Exception {
        Compilation compilation = new Compilation();
        compilation.compile(List.of("class B { int f() { return x } }"));
        compilation.compile(List.of("class B { int f() { return x; } }"));
        Loader loader = new Loader(compilation.compile(List.of(SAMPLE)));
        String request = "[1.0,true,0,[[\"val\",1]],[[\"A f int[],List,A\",[[2,1],[\"\"],0]]]]";
        List<?> parsed = (List<?>) Json.parse(request.getBytes(StandardCharsets.UTF_8));
        new Calls(loader, parsed).perform();
        new Runner(null).cpu();
    }
}
