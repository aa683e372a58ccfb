package falsework;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Runs a program on a thread with a deep stack, while another holds it to its CPU time. */
final class Runner {
    private static final long STACK = 128L << 20;
    private static final byte REST = 'r';

    private final Channel channel;
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private Thread worker = Thread.currentThread();
    private volatile Loader loader;
    private double began;
    private double deadline = Double.POSITIVE_INFINITY;

    private interface Work {
        void run() throws Exception;
    }

    Runner(Channel channel) {
        this.channel = channel;
    }

    void serve() throws Exception {
        watch(new Work() {
            @Override
            public void run() throws Exception {
                answerRequests();
            }
        });
    }

    /** Sends a report only on failure. The JVM then ends as usual, after the program's threads. */
    void runMain() throws Exception {
        loader = new Loader(channel.receive());
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                loader.saveLines();
            }
        });
        List<?> order = (List<?>) Json.parse(channel.receive());
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable error) {
                leave(failure(error));
            }
        });
        watch(new Work() {
            @Override
            public void run() throws Exception {
                startClock(order.get(0));
                Method main = (Method) Calls.find(loader, (String) order.get(1));
                Object[] words = {((List<?>) order.get(2)).toArray(new String[0])};
                boolean bound = !Modifier.isStatic(main.getModifiers());
                Object self = bound ? Reading.blank(main.getDeclaringClass()) : null;
                main.invoke(self, main.getParameterCount() == 0 ? null : words);
            }
        });
        System.out.flush();
    }

    double cpu() {
        return threads.getThreadCpuTime(worker.getId()) / 1e9;
    }

    private void answerRequests() throws Exception {
        int ours = Thread.activeCount();
        while (true) {
            byte[] message = channel.receive();
            if (message[0] == Loader.MARK) {
                loader = new Loader(message);
                channel.send("ready");
            } else if (message[0] == REST) {
                channel.send(new byte[] {Thread.activeCount() > ours ? 0 : REST});
            } else {
                List<?> request = (List<?>) Json.parse(message);
                Printed.STREAM.direct((Boolean) request.get(5));
                // A stream of its own for each call, since the last one may have been closed.
                System.setOut(new PrintStream(Printed.STREAM, false, StandardCharsets.UTF_8));
                String report = answer(request);
                saveObservations();
                channel.send(report);
            }
        }
    }

    private String answer(List<?> request) {
        startClock(request.get(0));
        try {
            String parcels = new Calls(loader, request).perform();
            return "[\"returned\"," + (cpu() - began) + "," + parcels + "]";
        } catch (Throwable error) {
            return failure(error);
        } finally {
            stopClock();
            Thread.interrupted();
        }
    }

    private void saveObservations() {
        if (loader != null) {
            loader.saveLines();
        }
        try {
            Printed.STREAM.direct(false);
        } catch (IOException full) {
            // The sandbox ends a job that writes too much.
        }
    }

    private synchronized void startClock(Object seconds) {
        began = cpu();
        deadline = began + ((Number) seconds).doubleValue();
    }

    private synchronized void stopClock() {
        deadline = Double.POSITIVE_INFINITY;
    }

    private synchronized void checkClock() {
        if (cpu() > deadline) {
            leave(report("time-limit", "it ran out of time", worker.getStackTrace()));
        }
    }

    private void watch(Work work) throws InterruptedException {
        worker = new Thread(null, new Runnable() {
            @Override
            public void run() {
                try {
                    work.run();
                } catch (Throwable error) {
                    leave(failure(error));
                }
            }
        }, "program", STACK);
        worker.start();
        while (worker.isAlive()) {
            worker.join(50);
            checkClock();
        }
    }

    private void leave(String report) {
        saveObservations();
        try {
            channel.send(report);
        } catch (IOException gone) {
            // The exit status still tells of a failure.
        }
        Runtime.getRuntime().halt(1);
    }

    private String failure(Throwable error) {
        while (error.getCause() != null && (error instanceof InvocationTargetException
                || error instanceof ExceptionInInitializerError)) {
            error = error.getCause();
        }
        if (error instanceof OutOfMemoryError) {
            return report("memory-limit", "it ran out of memory", error.getStackTrace());
        }
        String name = error.getClass().getSimpleName();
        String message = error.getMessage() == null ? name : name + ": " + error.getMessage();
        if (error instanceof Reading.Unfit) {
            message = "the input does not suit the parameters: expected " + error.getMessage();
        }
        return report("raised", message, error.getStackTrace());
    }

    private String report(String ending, String message, StackTraceElement[] frames) {
        int line = 0;
        for (int at = 0; at < frames.length && line == 0; at++) {
            line = Loader.FILE.equals(frames[at].getFileName()) ? frames[at].getLineNumber() : 0;
        }
        String text = Json.quoted(message.substring(0, Math.min(message.length(), 1000)));
        return "[\"" + ending + "\"," + Math.max(0, cpu() - began) + "," + text + "," + line + "]";
    }
}
