package setup

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
)

func TestAStartGoesOnForAsLongAsItMakesProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, client := NewWithT(t), fake.NewSimpleClientset()
		ctx, end := context.WithCancelCause(t.Context())
		go NewStall(3*time.Minute, end).FollowEvents(ctx, client)
		start := func(i int, pod string) {
			time.Sleep(2 * time.Minute)
			g.Expect(client.Tracker().Add(&corev1.Event{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(pod, "-", i)}, Type: corev1.EventTypeNormal, Reason: "Started",
				InvolvedObject: corev1.ObjectReference{Kind: "Pod", Name: pod},
			})).To(Succeed())
		}
		for i := range 10 {
			start(i, fmt.Sprint("pod", i))
		}
		g.Expect(ctx.Err()).NotTo(HaveOccurred())
		for i := range 3 {
			start(i, "crashing")
		}
		g.Expect(context.Cause(ctx)).To(MatchError(ErrStalled))
	})
}
