package hyperv

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"strings"
	"text/template"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

var (
	//go:embed seeds/unattend.xml.tmpl
	answerFileText string

	answerFile = template.Must(template.New("unattend.xml").Parse(answerFileText))
)

// makeWindowsDisks makes one disk at a time, since the host cannot have two children of one image online.
func (p *platform) makeWindowsDisks(ctx context.Context) error {
	password, err := guest.WindowsPassword(p.book)
	if err != nil {
		return err
	}
	for _, v := range p.windowsVMs() {
		var answers strings.Builder
		if err := answerFile.Execute(&answers, struct{ Name, Password string }{v.name, password}); err != nil {
			return fmt.Errorf("writing the answer file: %w", err)
		}
		disk := windowsDisk{Path: p.diskPath(v), Image: p.cfg.HyperV.WindowsImage, AnswerFile: answers.String()}
		if err := newWindowsDisk.Do(ctx, p.host, disk, password); err != nil {
			return err
		}
	}
	return nil
}

// awaitSetup retries every error, since a VM that is starting also reports a wrong password or an ended session.
func (p *platform) awaitSetup(ctx context.Context, v vm) error {
	ctx, cancel := context.WithTimeout(ctx, p.waits.Boot)
	defer cancel()
	err := retry.Until(ctx, p.waits.Poll, func() error {
		ctx, cancel := context.WithTimeout(ctx, p.waits.Attempt)
		defer cancel()
		return initializeGuest.Do(ctx, p.direct(v), struct{ Address netip.Addr }{v.address})
	})
	if err != nil {
		return fmt.Errorf("%w; `vmconnect localhost %s` shows the VM's console", err, p.vmName(v))
	}
	return nil
}

// directShell reaches a Windows VM through PowerShell Direct on the host.
type directShell struct {
	platform *platform
	vm       vm
}

func (p *platform) direct(v vm) powershell.Shell { return directShell{p, v} }

func (d directShell) Send(ctx context.Context, request string) (string, error) {
	p := d.platform
	password, err := guest.WindowsPassword(p.book)
	if err != nil {
		return "", err
	}
	return invokeGuest.Run(ctx, p.host, guestRequest{p.vmName(d.vm), password, powershell.Runner, request}, password, request)
}
