// Package collecttest is a small API server on loopback, for tests of what reads a cluster.
package collecttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// Server serves lists, single objects, logs and access reviews. Set its fields before the first request.
type Server struct {
	// Kubeconfig is the path of a file that leads to the server.
	Kubeconfig string
	// Logs holds each pod's log by the pod's name.
	Logs map[string]string
	// Forbids, if set, picks the requests to refuse by their path.
	Forbids func(path string) bool
	// Denies, if set, picks the resources to which access reviews say no.
	Denies func(resource string) bool

	objects  []unstructured.Unstructured
	mutex    sync.Mutex
	requests []string
}

// New serves the objects of a YAML list until the test ends.
func New(t testing.TB, objects string) *Server {
	t.Helper()
	s := &Server{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(objects), &s.objects)).To(Succeed())
	s.Kubeconfig = Serve(t, s)
	return s
}

// Serve runs any handler until the test ends, and returns the path of a kubeconfig for it, whose context is "test".
func Serve(t testing.TB, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	config := fmt.Sprintf("{current-context: test, contexts: [{name: test, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL)
	NewWithT(t).Expect(os.WriteFile(path, []byte("---\n"+config), 0o600)).To(Succeed())
	return path
}

// Requests returns the method and URL of each request so far.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.String())
	s.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch path := r.URL.Path; {
	case s.Forbids != nil && s.Forbids(path):
		refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden)
	case path == "/version":
		fmt.Fprint(w, `{"gitVersion": "v1.34.3"}`)
	case path == "/apis":
		s.serveGroups(w)
	case strings.HasSuffix(path, "/subjectaccessreviews"):
		s.serveReview(w, r)
	case strings.HasSuffix(path, "/log"):
		s.serveLog(w, r)
	default:
		s.serveObjects(w, r)
	}
}

func answer[T any](w http.ResponseWriter, value T) { _ = json.NewEncoder(w).Encode(value) }

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.WriteHeader(int(code))
	answer(w, metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code, Reason: reason, Message: string(reason)})
}

func (s *Server) serveGroups(w http.ResponseWriter) {
	list := metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}}
	for _, object := range s.objects {
		kind := object.GroupVersionKind()
		list.Groups = append(list.Groups, metav1.APIGroup{Name: kind.Group, Versions: []metav1.GroupVersionForDiscovery{{Version: kind.Version}}})
	}
	answer(w, list)
}

func (s *Server) serveReview(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SubjectAccessReview
	body, err := io.ReadAll(r.Body)
	if err == nil {
		_, _, err = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &review)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, metav1.StatusReasonBadRequest)
		return
	}
	review.Status.Allowed = s.Denies == nil || !s.Denies(review.Spec.ResourceAttributes.Resource)
	answer(w, review)
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	lines := slices.Collect(strings.Lines(s.Logs[filepath.Base(filepath.Dir(r.URL.Path))]))
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
		lines = lines[max(0, len(lines)-tail):]
	}
	text := strings.Join(lines, "")
	if limit, err := strconv.Atoi(r.FormValue("limitBytes")); err == nil {
		text = text[:min(limit, len(text))]
	}
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprint(w, text)
}

func (s *Server) serveObjects(w http.ResponseWriter, r *http.Request) {
	selector := fields.ParseSelectorOrDie(r.FormValue("fieldSelector"))
	var items []unstructured.Unstructured
	for _, object := range s.objects {
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		// The guess is wrong for a kind that ends in a vowel and y.
		resource.Resource = strings.Replace(resource.Resource, "aies", "ays", 1)
		everywhere, own := pathOf(resource, ""), pathOf(resource, object.GetNamespace())
		if r.URL.Path == own+"/"+object.GetName() {
			answer(w, object.Object)
			return
		}
		kind, _, _ := unstructured.NestedString(object.Object, "involvedObject", "kind")
		eventType, _, _ := unstructured.NestedString(object.Object, "type")
		if (r.URL.Path == everywhere || r.URL.Path == own) && selector.Matches(fields.Set{"type": eventType, "involvedObject.kind": kind}) {
			items = append(items, object)
		}
	}
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil || len(items) == 0 {
		// Collectors take a list that is not found for an empty one.
		refuse(w, http.StatusNotFound, metav1.StatusReasonNotFound)
		return
	}
	first, _ := strconv.Atoi(r.FormValue("continue"))
	page := &unstructured.UnstructuredList{Items: items[first:min(first+limit, len(items))]}
	page.SetAPIVersion(items[0].GetAPIVersion())
	page.SetKind(items[0].GetKind() + "List")
	if first+limit < len(items) {
		page.SetContinue(strconv.Itoa(first + limit))
	}
	answer(w, page)
}

func pathOf(resource schema.GroupVersionResource, namespace string) string {
	path := "/apis/" + resource.GroupVersion().String()
	if resource.Group == "" {
		path = "/api/" + resource.Version
	}
	if namespace != "" {
		path += "/namespaces/" + namespace
	}
	return path + "/" + resource.Resource
}
