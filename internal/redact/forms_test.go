package redact

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestSecretsAsToolsSpellThem(t *testing.T) {
	g := NewWithT(t)
	const secret, before, after = "Zq7x41kPm", "Failed to create pod sandbox: ", ": access denied"
	for _, form := range []string{
		`https://§@git.example/x.git`, `https://me:a/§@git.example/x.git`, `https://me:a@§@git.example`, `https://me@corp:§@git.example`,
		`redis://:§@cache:6379`, `me:§@tcp(db:3306)/app`, `me:§@proxy.example:3128`, `https:\/\/me:§@git.example`,
		`https://x.example/a?code=§`, `https://x.example/a?sv=2020&X-Amz-Signature=§&se=1`, `https://x.example/?a=1\u0026k=§`,
		`next=https%3A%2F%2Fme%3A§%40x.example`, `next=%2Fa%3Fsig%3D§`, `next=a%26access_token%3D§`,
		`Authorization: Negotiate §`, `Authorization: SharedKey account:§`, `Authorization: Token §`, `map[Authorization:[Basic §]]`,
		`Authorization: Digest username="me", response="§"`, `{"X-Api-Key":["§"]}`, `http.Header{"Authorization":[]string{"Token §"}}`,
		`Cookie: a=b; session=§`, `Ocp-Apim-Subscription-Key: §`,
		`docker login -u me -p §`, `az login --service-principal -u id -p "§"`, `mysql -u root -p§`, `sshpass -p § ssh me@host`,
		`curl -u me:§ https://x.example`, `ctr images pull --user me:§ x`, `crictl pull --creds me:§ x`, `redis-cli -h cache -a §`,
		`cmdkey /add:host /user:me /pass:§`, `schtasks /create /RU me /RP §`, `netdom join /pd:§`, `net user me § /add`,
		`net use Z: \\host\share § /user:me`, `net use \\host\share /user:me §`, `htpasswd -b ./users me §`, `echo me:§ | chpasswd`,
		`echo § | docker login --password-stdin`, `setx DB_PASSWORD §`, `reg add HKLM\x /v DefaultPassword /t REG_SZ /d §`,
		`<Password>§</Password>`, `<add key="DbPassword" value="§"/>`, `<add value="§" key="DbPassword"/>`, `<user password='§'/>`,
		`<AdministratorPassword><Value>§</Value>`, `<S N="Password">§</S>`, `<a:Token><![CDATA[§]]></a:Token>`,
		`ConvertTo-SecureString -AsPlainText "§" -Force`, `'§' | ConvertTo-SecureString -AsPlainText`, `$env:API_TOKEN = 'a''§'`,
		`New-Object Net.NetworkCredential("me", "§")`, `$user.SetPassword('§')`, `[Environment]::SetEnvironmentVariable('DB_PW', '§', 'Machine')`,
		`Set-ItemProperty -Name DefaultPassword -Value '§'`,
		`STRIPE_KEY=§`, `DB_PW=§`, `PASS=§`, `{'name': 'DB_PASSWORD', 'value': '§'}`, `{"value":"§","name":"API_TOKEN"}`,
		`{Name:DB_PASSWORD,Value:§,ValueFrom:nil}`, `LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQ§`,
		`password=a&§`, `Server=db;Password=two words §;`, `password: my Secret§`,
		`npm_§` + strings.Repeat("aB3", 9), `dop_v1_` + strings.Repeat("0a", 32) + ` --token §`,
	} {
		line := before + strings.ReplaceAll(form, "§", secret) + " " + after
		got := Text(line)
		g.Expect(got).NotTo(ContainSubstring(secret), form)
		g.Expect(got).NotTo(ContainSubstring("0a0a"), form)
		g.Expect(got).To(HavePrefix(before), form)
		g.Expect(got).To(HaveSuffix(after), form)
		g.Expect(Text(got)).To(Equal(got), got)
	}
}

func TestWhatOnlyLooksLikeASecretIsKept(t *testing.T) {
	for _, line := range []string{
		`pulling https://registry.example:5000/iis@sha256:0a1b and nginx:1.27@sha256:0a1b`,
		`Get "https://10.0.0.1:443/api/v1/nodes?fieldSelector=metadata.name%3Dwin1&limit=500&resourceVersion=0": i/o timeout`,
		`ssh://git@git.example/x.git`, `--- PASS: TestNetwork`, `open tls.key: no such file`, `docker run -p 80:80 -u 1000:1000 iis`,
		`<Name>vxlan0</Name><add key="Mode" value="overlay"/>`, `docker login --password-stdin registry.example`,
		"- name: NODE_IP\n  value: 10.0.0.4\n- name: TOKEN_FILE\n  value: /run/token",
		`sandbox 3f1c9a7be2d44c0f8a6b5e9d1c2f3a4b5c6d7e8f9a0b1c2d3e4f5a6b7c8d9e0f of kube-flannel-ds-windows-amd64-x7k2p`,
	} {
		NewWithT(t).Expect(Text(line)).To(Equal(line), line)
	}
}

// The speed must be the same at both lengths.
func BenchmarkTextOfRepeatedNames(b *testing.B) {
	for _, unit := range []string{"tokenfile=", "password=true,", "a://b:", "login ", "<token>", "token-", "name=value:"} {
		for _, repeats := range []int{5000, 50_000} {
			line := "@ </ " + strings.Repeat(unit, repeats)
			b.Run(fmt.Sprint(unit, repeats), func(b *testing.B) {
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					Text(line)
				}
			})
		}
	}
}

func TestASecretInACommandIsAlsoRemovedFromItsOutput(t *testing.T) {
	RememberCommand(`DB_PASSWORD=first-planted ./upgrade.sh && docker login -p second-planted`)
	NewWithT(t).Expect(Text("signed in with first-planted and second-planted")).To(Equal("signed in with [redacted] and [redacted]"))
}
