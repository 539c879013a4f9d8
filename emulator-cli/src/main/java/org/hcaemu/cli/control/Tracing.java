package org.hcaemu.cli.control;

import java.io.PrintWriter;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.TraceListener;
import org.jspecify.annotations.Nullable;

/** A server's timeline, and the step {@code trace}, which changes what it shows. */
public final class Tracing implements Family {
    /** What is shown unless the user names topics. */
    public static final String USUAL_TOPICS = "command,state,wqe,cqe,fault";

    private final Trace trace;
    private final Function<Timeline.Detail, TraceListener> form;
    private final Timeline.Detail usualDetail;
    private @Nullable TraceListener timeline;

    /** Starts to show these topics, which may be none. */
    public Tracing(Trace trace, PrintWriter out, Collection<Topic> topics, Timeline.Detail detail) {
        this(trace, topics, detail, level -> new Timeline(out, level));
    }

    /** The same, in another form than the timeline's. */
    public Tracing(
            Trace trace,
            Collection<Topic> topics,
            Timeline.Detail detail,
            Function<Timeline.Detail, TraceListener> form) {
        this.trace = trace;
        this.form = form;
        usualDetail = detail;
        show(Set.copyOf(topics), detail);
    }

    /** The topics of {@link #USUAL_TOPICS}. */
    public static Set<Topic> usualTopics() {
        return YamlNode.choices("topic", YamlNode.option("trace", List.of(USUAL_TOPICS.split(","))), Topic.values());
    }

    @Override
    public List<String> signatures() {
        return List.of("trace: topics detail");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        YamlNode list = keys.optional("topics");
        String word = list.isScalar() ? list.word() : "";
        if (list.isEmpty() || word.equals("on")) {
            list = YamlNode.option("trace", List.of(USUAL_TOPICS.split(",")));
        } else if (word.contains(",")) {
            list = YamlNode.option("trace", List.of(word.split("[_ ]*,[_ ]*")));
        }
        Set<Topic> topics = word.equals("off") ? Set.of() : YamlNode.choices("topic", list, Topic.values());
        Timeline.Detail detail = keys.choice("detail", usualDetail, Timeline.Detail.values());
        return () -> show(topics, detail);
    }

    private void show(Set<Topic> topics, Timeline.Detail detail) {
        if (timeline != null) {
            trace.unsubscribe(timeline);
        }
        timeline = form.apply(detail);
        trace.subscribe(topics, timeline);
    }
}
