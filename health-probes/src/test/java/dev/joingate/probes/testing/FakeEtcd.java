package dev.joingate.probes.testing;

import com.google.protobuf.MessageLite;
import io.etcd.jetcd.api.Member;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.ResponseHeader;
import io.etcd.jetcd.api.StatusResponse;
import io.grpc.Status;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.util.NetUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * An etcd member's Status, Range and MemberList. It starts as the healthy, only member of its
 * cluster. It frames gRPC itself, so that it can be frozen and counted like the other fakes.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class FakeEtcd extends FakeServer {
  private static final int GRPC_PREFIX = 5;

  private final long memberId;
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final Queue<Status> readFailures = new LinkedBlockingQueue<>();
  private volatile long clusterId;
  private volatile long leader;
  private volatile long revision = 100;
  private volatile boolean learner;
  private volatile boolean cutOff;
  private volatile @Nullable List<Member> members;

  public FakeEtcd(TestPki certificate, long clusterId, long memberId) {
    super(certificate);
    this.clusterId = clusterId;
    this.memberId = memberId;
    this.leader = memberId;
  }

  /** Makes started fakes one cluster, led by the first. */
  public static void cluster(List<FakeEtcd> all) {
    List<Member> list = all.stream().map(FakeEtcd::asMember).toList();
    for (FakeEtcd one : all) {
      one.clusterId(all.get(0).clusterId);
      one.leader(all.get(0).memberId);
      one.members(list);
    }
  }

  public Member asMember() {
    String host = address().getAddress().getHostAddress();
    return Member.newBuilder()
        .setID(memberId)
        .setName("member-" + Long.toHexString(memberId))
        .setIsLearner(learner)
        .addPeerURLs("https://" + NetUtil.toSocketAddressString(host, 2380))
        .addClientURLs("https://" + NetUtil.toSocketAddressString(host, port()))
        .build();
  }

  public void members(List<Member> list) {
    members = List.copyOf(list);
  }

  public void clusterId(long id) {
    clusterId = id;
  }

  /** With 0 there is no leader, and linearizable reads hang. */
  public void leader(long id) {
    leader = id;
  }

  public void revision(long next) {
    revision = next;
  }

  public void learner(boolean is) {
    learner = is;
  }

  /** A member that is cut off still names its leader, but linearizable reads hang. */
  public void cutOff(boolean is) {
    cutOff = is;
  }

  /** Fails one read, as with UNAVAILABLE and "etcdserver: leader changed". Calls queue up. */
  public void failNextRead(Status how) {
    readFailures.add(how);
  }

  /** Raises NOSPACE or CORRUPT. As in protobuf's text form, member 0 is left out. */
  public void alarm(long member, String type) {
    errors.add(
        (member == 0 ? "" : "memberID:" + Long.toUnsignedString(member) + " ")
            + "alarm:"
            + type
            + " ");
  }

  @Override
  void serve(Channel channel, SSLEngine engine) {
    engine.setHandshakeApplicationProtocolSelector((ignored, offered) -> "h2");
    channel
        .pipeline()
        .addLast(
            Http2FrameCodecBuilder.forServer().gracefulShutdownTimeoutMillis(0).build(),
            new Http2MultiplexHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel stream) {
                    stream.pipeline().addLast(new Call(engine));
                  }
                }));
  }

  private void answer(Channel stream, String path, boolean linearizable) {
    ResponseHeader header =
        ResponseHeader.newBuilder()
            .setClusterId(clusterId)
            .setMemberId(memberId)
            .setRevision(revision)
            .build();
    if (path.equals("/etcdserverpb.Maintenance/Status")) {
      send(
          stream,
          StatusResponse.newBuilder()
              .setHeader(header)
              .setVersion("3.5.16")
              .setLeader(leader)
              .setIsLearner(learner)
              .addAllErrors(errors)
              .addAllErrors(leader == 0 ? List.of("etcdserver: no leader") : List.of())
              .build());
    } else if (learner) {
      fail(stream, Status.UNAVAILABLE.withDescription("etcdserver: rpc not supported for learner"));
    } else if (path.equals("/etcdserverpb.Cluster/MemberList")) {
      List<Member> list = members;
      send(
          stream,
          MemberListResponse.newBuilder()
              .setHeader(header)
              .addAllMembers(list == null ? List.of(asMember()) : list)
              .build());
    } else if (!path.equals("/etcdserverpb.KV/Range")) {
      fail(stream, Status.UNIMPLEMENTED.withDescription("unknown method"));
    } else if (!readFailures.isEmpty()) {
      fail(stream, readFailures.remove());
    } else if (!linearizable || (leader != 0 && !cutOff)) {
      send(stream, RangeResponse.newBuilder().setHeader(header).build());
    }
  }

  private static void send(Channel stream, MessageLite message) {
    byte[] bytes = message.toByteArray();
    stream.write(new DefaultHttp2HeadersFrame(head()));
    stream.write(
        new DefaultHttp2DataFrame(
            Unpooled.buffer().writeByte(0).writeInt(bytes.length).writeBytes(bytes)));
    stream.writeAndFlush(
        new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().set("grpc-status", "0"), true));
  }

  private static void fail(Channel stream, Status how) {
    Http2Headers headers =
        head()
            .setInt("grpc-status", how.getCode().value())
            .set("grpc-message", String.valueOf(how.getDescription()));
    stream.writeAndFlush(new DefaultHttp2HeadersFrame(headers, true));
  }

  private static Http2Headers head() {
    return new DefaultHttp2Headers().status("200").set("content-type", "application/grpc");
  }

  private final class Call extends SimpleChannelInboundHandler<Object> {
    private final SSLEngine engine;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private Http2Headers headers = new DefaultHttp2Headers();

    Call(SSLEngine engine) {
      this.engine = engine;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object frame) throws IOException {
      if (frame instanceof Http2HeadersFrame first) {
        headers = first.headers();
      } else if (frame instanceof Http2DataFrame data) {
        body.writeBytes(ByteBufUtil.getBytes(data.content()));
        if (data.isEndStream()) {
          String path = headers.path().toString();
          byte[] message = Arrays.copyOfRange(body.toByteArray(), GRPC_PREFIX, body.size());
          boolean linearizable =
              path.endsWith("/Range") && !RangeRequest.parseFrom(message).getSerializable();
          received(
              new Seen(
                  path,
                  headers.authority().toString(),
                  headers.get("authorization", "").toString(),
                  client(engine)),
              () -> answer(context.channel(), path, linearizable));
        }
      }
    }
  }
}
